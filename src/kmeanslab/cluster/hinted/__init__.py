"""Learning-augmented k-means: a module for each method, and what they share."""
