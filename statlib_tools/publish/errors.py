"""The one error of publishing."""


class BookError(ValueError):
    """Something that the user must put right; the message says what."""
