"""What a graded folder keeps: the results, and the teacher's marks laid over them."""
