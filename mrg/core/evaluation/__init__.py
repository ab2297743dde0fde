"""Scores, with their intervals and controls."""
