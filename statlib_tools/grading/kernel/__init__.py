"""What runs inside the sandbox: a student's notebook, or the teacher's solution."""
