"""The encoding that a user's files are read in, and the notices of what reading them assumed."""

from collections import defaultdict
from dataclasses import dataclass, field

from mrg.core.messages import setting


@dataclass(frozen=True)
class GuessedEncoding:
    """A file was read in the encoding that chardet found, which is not UTF-8."""

    file: str
    encoding: str
    characters: tuple[str, ...]
    """A few of its characters beyond ASCII, which show a wrong guess. Words are not quoted, as they may be names."""

    def in_words(self) -> str:
        """Word the notice for a user."""
        text = f"{self.file} is read as {self.encoding}."
        if not self.characters:
            return text
        text += f" That gives {', '.join(map(repr, self.characters))}. If these are wrong, name the encoding with "
        damaged = ". For damaged UTF-8, " + setting("encoding", "utf-8") + " finds the faulty line."
        return text + setting("encoding") + damaged


@dataclass(frozen=True)
class TotalRow:
    """A table's row was left out, as it sums up the others."""

    file: str
    row: int
    quoted_text: str

    def in_words(self) -> str:
        """Word the notice for a user."""
        return f"{self.file} row {self.row} is left out, as it sums up the table: {self.quoted_text}."


Notice = GuessedEncoding | TotalRow


def notice_kind(notice: Notice) -> str:
    """Return what the notices of many files have in common if they are told as one."""
    return notice.encoding if isinstance(notice, GuessedEncoding) else "total row"


class ReadingWarning(UserWarning):
    """The notice of a file that was read without a `Reading`. Its one argument is the notice."""

    def __str__(self) -> str:
        return str(self.args[0].in_words())


@dataclass
class Reading:
    """Tells `read_text` and `read_table` the user's encoding, and brings back their notices."""

    encoding: str | None = None
    """By default each file's is detected."""
    spare_unicode: bool = False
    """Apply `encoding` to no file that is found to be Unicode. For files beside the data, such as drafts."""
    notices: list[Notice] = field(default_factory=list)
    used: bool = False
    """Whether any text file has been read with it."""

    def warnings(self) -> list[str]:
        """Word the notices, in one line for each kind."""
        kinds: dict[str, list[Notice]] = defaultdict(list)
        for notice in dict.fromkeys(self.notices):  # A file may have been read twice.
            kinds[notice_kind(notice)].append(notice)
        return [first.in_words() + f" ({len(rest):,} more like it)" * bool(rest) for first, *rest in kinds.values()]
