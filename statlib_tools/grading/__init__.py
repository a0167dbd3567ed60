"""The teacher's side of an assignment. Each command has a file here that bears its name.

docs/reference/grading.md says which process holds what.
"""
