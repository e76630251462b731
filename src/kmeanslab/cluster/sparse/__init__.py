"""Sparse rows. Importing these modules loads SciPy."""
