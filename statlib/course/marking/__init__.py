"""A key and an answer go in; a mark comes out."""
