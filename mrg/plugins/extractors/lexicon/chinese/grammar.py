"""Reading a Chinese report, clause by clause."""

import re
from functools import cache, lru_cache

from mrg.plugins.extractors.lexicon.chinese.clauses import statements_of
from mrg.plugins.extractors.lexicon.chinese.reader import Reader
from mrg.plugins.extractors.lexicon.chinese.statements import Statement
from mrg.plugins.extractors.lexicon.lexicon import Lexicon
from mrg.plugins.extractors.lexicon.matching import Matcher, cue_terms
from mrg.plugins.extractors.lexicon.mentions import Parsed
from mrg.sdk import Span, package_yaml

_CLAUSE = re.compile(r"(?P<text>(?=\S)(?:[^,。.;!?:\n]|(?<=\d)\.(?=\d)|(?<=\d )\.(?= \d))+\??)\s*(?P<stop>[,:;]?)")
_BEFORE_A_VALUE = re.compile(r"(?:r ?a ?d ?s|分 ?[级类]|纵 ?横 ?比) ?:", re.IGNORECASE)
"""A colon that ends no clause: BI-RADS:3类."""
_HALF_WIDTH = {code + 0xFEE0: code for code in range(ord("!"), ord("~") + 1)}
_HYPHENS = dict.fromkeys(map(ord, "-－"), ord(" "))
"""They do not count, with spaces round them or without: 低-无回声."""


@cache
def _usual_forms() -> dict[int, int]:
    """Return the table that translates each character to its usual form."""
    forms = package_yaml(__package__, "characters.yaml")
    return str.maketrans("".join(forms), "".join(forms.values())) | _HALF_WIDTH | _HYPHENS


@lru_cache(4)
def _matcher(lexicon: Lexicon) -> Matcher:
    terms = [*lexicon.terms(), *cue_terms(package_yaml(__package__, "cues.yaml"))]
    return Matcher((term.translate(_usual_forms()), sense) for term, sense in terms)


class Chinese:
    """Reads Chinese reports with a lexicon."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._usual = _usual_forms()
        self._matcher = _matcher(lexicon)
        # Reports repeat their clauses.
        self._statements = lru_cache(16_384)(self._parse)

    def _parse(self, clause: str, comparing: bool) -> list[Statement]:
        if clause[1::2].isspace():  # Cut into characters, numbers too: 约 1 . 2 c m.
            marks = [m._replace(start=2 * m.start, end=2 * m.end - 1) for m in self._matcher.marks(clause[::2])]
            return statements_of(marks, comparing)
        return statements_of(self._matcher.marks(clause), comparing)

    def read(self, report: str) -> Parsed:
        """Return a report's findings, and the clauses that may state one and were not read."""
        reader, unread = Reader(self._lexicon), list[Span]()
        usual = _BEFORE_A_VALUE.sub(lambda found: found[0].replace(":", " "), report.translate(self._usual))
        for clause in _CLAUSE.finditer(usual):
            text, start = clause["text"].rstrip(), clause.start()
            understood = [reader.read(statement, start) for statement in self._statements(text, reader.comparing)]
            if not all(understood):
                unread.append((start, start + len(text)))
            reader.pause(clause["stop"])
        return Parsed([mention.finding(self._lexicon) for mention in reader.mentions()], unread)
