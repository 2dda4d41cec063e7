"""Labelled pairs of spans: their types, files and scores."""
