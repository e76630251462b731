"""Baselines and controls: what studies compare a method with."""
