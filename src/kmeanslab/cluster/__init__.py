"""Clustering algorithms on checked arrays. None knows a file or scikit-learn."""
