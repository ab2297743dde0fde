"""Scoring one system: reading its drafts, matching them with references, and measuring them beside the controls."""
