"""From one submission to its computed marks, in a thread or on a cluster."""
