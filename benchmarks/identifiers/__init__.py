"""Plant invented identifiers in reports, to measure how many of them a de-identifier finds.

Write rules against the part "development". The part "held-out" has other names, and about half of its sentence
patterns and formats are its own: whoever writes rules should not read `held_out.py`.
"""

from .planting import Planted, Span, plant

__all__ = ["Planted", "Span", "plant"]
