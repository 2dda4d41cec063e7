"""Findings from a consultation, by rules or by a linear model."""
