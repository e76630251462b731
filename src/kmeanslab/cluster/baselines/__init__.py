"""Paper B's baselines, which see no hints."""
