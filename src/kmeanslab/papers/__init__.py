"""A package for each paper: its published numbers, its claims and its figures.

A module in a paper's `experiments` has a function `report(folder)`. A study with `paper: NAME` gets
its page from the module of that name.
"""
