"""What the statistics stand on: reading input, checking it and showing results."""
