"""The counterparts of the papers' own tables and figures."""
