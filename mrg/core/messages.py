"""Messages that mention settings. The command line calls a setting by its flag, and Python by its argument."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Self


@dataclass(frozen=True)
class Setting:
    """A setting that a message mentions. `name` is its flag without the dashes.

    `value` is None to only name it, True for a switch, a mapping for KEY=VALUE pairs, or else the value to give.
    """

    name: str
    value: object = None


def as_flag(setting: Setting) -> str:
    """Word a setting for the command line."""
    flag = f"--{setting.name}"
    if isinstance(setting.value, Mapping):
        return " ".join(f"{flag} {key}={value}" for key, value in setting.value.items())
    return flag if setting.value is None or setting.value is True else f"{flag} {setting.value}"


class Message(str):
    """A text that remembers which of its parts are settings. As a string, it is worded for the command line.

    `+` and `join` keep the settings. An f-string or a slice gives a plain string, which names flags everywhere.
    """

    parts: tuple[str | Setting, ...]

    def __new__(cls, *parts: str | Setting) -> Self:
        message = super().__new__(cls, _in_words(parts, as_flag))
        message.parts = tuple(inner for part in parts for inner in _parts_of(part))
        return message

    def __add__(self, other: str) -> "Message":
        return Message(self, other)

    def __radd__(self, other: str) -> "Message":
        return Message(other, self)

    def join(self, texts: Iterable[str]) -> "Message":
        """Join texts as `str.join` does, keeping their settings."""
        return Message(*[part for text in texts for part in (self, text)][1:])

    def indented(self, margin: str) -> "Message":
        """Put a margin before each line but the first."""
        return Message(*(part.replace("\n", f"\n{margin}") if isinstance(part, str) else part for part in self.parts))


def _parts_of(text: str | Setting) -> tuple[str | Setting, ...]:
    return text.parts if isinstance(text, Message) else (text,)


def _in_words(parts: Iterable[str | Setting], word_setting: Callable[[Setting], str]) -> str:
    return "".join(word_setting(part) if isinstance(part, Setting) else str(part) for part in parts)


def setting(name: str, value: object = None) -> Message:
    """Mention a setting in a message: `"Choose another " + setting("out") + "."`. See `Setting` for `value`."""
    return Message(Setting(name, value))


def worded(text: str, word_setting: Callable[[Setting], str]) -> str:
    """Return a message as a plain string, with its settings worded by `word_setting`. Other text is never changed."""
    return _in_words(_parts_of(text), word_setting)
