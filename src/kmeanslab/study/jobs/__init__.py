"""Each job's slice of the config: its settings, its fingerprint and what it needs.

There is a function for each rule, which takes the config and the rule's wildcards.
"""
