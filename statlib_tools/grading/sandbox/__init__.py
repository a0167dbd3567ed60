"""Confined processes and their limits. Nothing here knows of questions."""
