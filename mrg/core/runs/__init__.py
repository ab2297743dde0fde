"""A stored run: its folder, reading it, and upgrading one of an earlier format."""
