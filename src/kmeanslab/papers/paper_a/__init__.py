"""Li, "Comparative Analysis of Clustering and Dimensionality Reduction Techniques"."""
