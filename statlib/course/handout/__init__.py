"""The copy that students hand in for marks."""
