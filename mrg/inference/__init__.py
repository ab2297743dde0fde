"""Drafting for users' own studies: reading them, and refusing files that do not belong together."""
