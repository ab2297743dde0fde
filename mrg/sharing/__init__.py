"""Sharing a model: a copy of a run that drafts without its patients' data."""
