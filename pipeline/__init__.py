"""Whole jobs: loading and training any model, and tagging files."""
