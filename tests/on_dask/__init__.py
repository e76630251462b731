"""A package, so that its tests share one cluster, which stops after them."""
