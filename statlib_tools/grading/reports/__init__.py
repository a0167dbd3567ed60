"""What is shown of the marks: sheets, feedback, the report and the marking page."""
