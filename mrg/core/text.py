"""Comparing and wording texts as a reader would."""

BLANK = "___"
"""What stands in a text where something was taken out."""


def collapse_spaces(text: str) -> str:
    """Collapse white space, so that texts which differ only in spacing compare equal."""
    return " ".join(text.split())


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or f'{one}s'}"
