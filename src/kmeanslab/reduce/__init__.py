"""Dimension reduction: PCA, the linear autoencoder and spectral embedding."""
