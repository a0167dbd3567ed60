"""What the `statlib` command runs. No notebook imports it, and no student's wheel holds it."""
