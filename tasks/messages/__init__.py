"""From what a caller sends to a checked command."""
