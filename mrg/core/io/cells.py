"""What a cell means, in the spellings that people and spreadsheets use."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import TypeVar

from mrg.core.contracts.study import State

T = TypeVar("T")

SPLITS = ("train", "val", "test")
LABEL_CELLS = {State.POSITIVE: "1", State.NEGATIVE: "0", State.UNCERTAIN: "-1", State.UNMENTIONED: ""}
_MISSING = {"", "-", "--", "–", "—", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "none", "\\n"}
# Not 1.000, which is a thousand in much of Europe.
_WHOLE = re.compile(r"(-?\d+)(?:[.,]00?)?(?:[eE]\+?0+)?")
_TOTAL = re.compile(
    r"((grand |sub-?)?total(s|e|es)?|sum|summe|gesamt(summe|ergebnis)?|totaal|razem|toplam|итого|всего"
    r"|[合总總小共][计計]|[합총]계)"
    r"( (rows|records|studies|count))?\s*[:：=]?\s*((?<=[\s:：=])[\d,.]+ ?(rows|records|studies|exams|[条例])?)?"
    r"|\(\d+ rows?( affected)?\)|\d+ rows? selected\.?",
    re.IGNORECASE,
)
_FIGURE = re.compile(r"[-+\d.,%\s]*(rows|records|studies|exams|images|reports|patients)?")
_SPLIT_OF = {
    **dict.fromkeys(["train", "training"], "train"),
    **dict.fromkeys(["val", "valid", "validate", "validation", "dev"], "val"),
    **dict.fromkeys(["test", "testing"], "test"),
}
_FLAG_OF = {**dict.fromkeys(["1", "true", "yes", "y"], True), **dict.fromkeys(["0", "false", "no", "n"], False)}
_STATE_OF = {
    **{word: State.POSITIVE if flag else State.NEGATIVE for word, flag in _FLAG_OF.items()},
    **{state.name.lower(): state for state in State},
    "-1": State.UNCERTAIN,
}


def tidy(text: str) -> str:
    """Trim a cell, and make its line endings and no-break spaces plain."""
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ").replace("\0", "").strip()


def plain(text: str) -> str:
    """Convert full-width digits and letters, and typographic minus signs, to ASCII."""
    return unicodedata.normalize("NFKC", text).replace("−", "-").replace("–", "-")


def is_missing(text: str) -> bool:
    """Tell whether a cell is blank, or says so as R, pandas, SQL and Excel do."""
    return len(text) < 5 and text.lower() in _MISSING


def is_total(cells: Sequence[str]) -> bool:
    """Tell whether a row sums up its table: it begins with a word such as "Total", and has only figures after that."""
    filled = filter(None, cells)
    return bool(_TOTAL.fullmatch(next(filled, "").strip())) and all(
        _FIGURE.fullmatch(c) or is_missing(c) for c in filled
    )


def normalise_cell(text: str) -> str:
    """Undo what programs do to a table's cell: `7.0` and `７` give `7`, and `NA` or `null` gives "". Text stays."""
    text = plain(text).strip()
    if number := _WHOLE.fullmatch(text):
        return number[1]
    return "" if is_missing(text) else text


def shown(text: str) -> str:
    """Quote a user's text for a message: short, and on one line."""
    return repr(text if len(text) <= 60 else f"{text[:57]}...")


@lru_cache(maxsize=256)
def _word(text: str) -> str:
    return re.sub(r"^\+|(?<=\d)([.,]0+)?(e[+-]?0+)?$", "", plain(text).lower())


def _choice(text: str, meanings: Mapping[str, T], valid: str) -> T | None:
    if is_missing(text := text.strip()):
        return None
    if (word := _word(text)) not in meanings:
        raise ValueError(f"is {shown(text)}, but should be {valid}.")
    return meanings[word]


def parse_text(text: str) -> str | None:
    """Read a text cell, or None for what programs write for a gap. A radiologist's "None" or "N/A" stays."""
    return None if text in ("NA", "NaN", "NULL") else text


def parse_split(text: str) -> str | None:
    """Read `train`, `val` or `test` in any usual spelling. A blank gives None, and anything else ValueError."""
    return _choice(text, _SPLIT_OF, "train, val or test")


def parse_flag(text: str) -> bool | None:
    """Read a yes or no. A blank gives None, and anything else ValueError."""
    return _choice(text, _FLAG_OF, "1 or 0")


def parse_state(text: str) -> State | None:
    """Read a label such as `1`, `0.0`, `-1` or `yes`. Blank or unmentioned gives None, and anything else ValueError."""
    state = _choice(text, _STATE_OF, "1 (positive), 0 (negative), -1 (uncertain) or blank")
    return None if state is State.UNMENTIONED else state


def parse_id(text: str) -> str:
    """Return an id unchanged, or raise ValueError if a spreadsheet has rounded it to `1.2E+15`."""
    if "+" in text and re.fullmatch(r"\d([.,]\d+)?[eE]\+\d+", text):
        raise ValueError(f"is {shown(text)}: a spreadsheet has rounded it. Export again with that column as text.")
    return text


def whole_ids(ids: Collection[str]) -> dict[str, str]:
    """Map ids like `12.0`, as pandas writes a column with gaps, to `12`, unless other ids have true decimals."""
    ids = [text for text in ids if "." in text or "," in text]
    if any(re.fullmatch(r"\d+[.,]0*[1-9]\d*", text) for text in ids):
        return {}
    return {text: found[1] for text in ids if (found := re.fullmatch(r"(\d+)[.,]0+", text))}


def lists_findings(cells: Iterable[str]) -> bool:
    """Tell whether a column holds mrg's own lists of findings, as its drafts do, rather than a report's section."""
    first = next((cell for cell in cells if cell), "")
    return bool(re.match(r"""\[\]$|\[?\{(["'])name\1: ?["']""", first))
