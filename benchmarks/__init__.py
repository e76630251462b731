"""Our speed as ratios to peers, measured in one run. `make bench` runs them."""
