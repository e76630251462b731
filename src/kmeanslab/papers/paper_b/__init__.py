"""Jabari and others, "Learning-Augmented K-Means Clustering Using Dimensional Reduction"."""
