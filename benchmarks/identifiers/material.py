"""The names, formats and sentence patterns from which one part plants identifiers in one language."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Material:
    """Word lists, formats and patterns.

    A pattern is a line or sentence with slots, such as `Signed by {name}, MD`. A slot is filled in one of its
    `formats`, in which `#` is a random digit, `@@` a random capital and `{field}` one of `planting._fields`.
    """

    given: list[str]
    family: list[str]
    streets: list[str]
    towns: list[str]
    formats: dict[str, list[str]]
    headers: list[str]
    sentences: list[str]
    signatures: list[str]

    def half_with(self, other: "Material") -> "Material":
        """Return the words of `other`, its formats and patterns, and every second format and pattern of this one."""
        return Material(
            other.given,
            other.family,
            other.streets,
            other.towns,
            {slot: formats[::2] + other.formats.get(slot, []) for slot, formats in self.formats.items()},
            self.headers[::2] + other.headers,
            self.sentences[::2] + other.sentences,
            self.signatures[::2] + other.signatures,
        )


def items(text: str) -> list[str]:
    """Split a list whose items are separated by bars."""
    return [item.strip() for item in text.split("|")]
