"""Comparing and wording texts as a reader would."""


def collapse_spaces(text: str) -> str:
    """Spacing alone makes no text another."""
    return " ".join(text.split())


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or f'{one}s'}"
