"""Claims, each judged from a study's rows by the one rule in `rule.py`."""
