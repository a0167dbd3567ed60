"""Verdicts, hints and progress with no teacher."""
