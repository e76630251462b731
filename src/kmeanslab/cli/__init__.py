"""The kmeanslab command."""
