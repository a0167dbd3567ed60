"""Running the teacher's code."""
