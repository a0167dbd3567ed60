"""A notebook as text: its cells, their syntax, and what flows between them."""
