"""The worker on the matching queue."""
