"""Text to integer features."""
