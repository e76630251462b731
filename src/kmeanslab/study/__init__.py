"""Studies: their settings, cells, scores, statistics and claims."""
