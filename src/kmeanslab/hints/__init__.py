"""Predictors of labels, and ways to corrupt their output."""
