"""Comparing systems on the same studies, and presenting the result."""
