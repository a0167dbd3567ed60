"""The book as a site, as PDFs and as notebooks to work in."""
