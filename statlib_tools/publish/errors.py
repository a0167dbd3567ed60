"""The one error of publishing."""


class BookError(Exception):
    """Something that the user must put right; the message says what."""
