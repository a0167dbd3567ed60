"""The book as data: its pages, their outputs and the passages written from them."""
