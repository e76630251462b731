"""What config.yaml may say: passive, checked models, and the loading of files into them."""
