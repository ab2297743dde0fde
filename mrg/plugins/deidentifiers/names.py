"""Finding people's names by their titles, labels and shape, and wherever else a name so found occurs."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from ruamel.yaml import YAML

from mrg.sdk import Identifier

_HAN = "\u3400-\u9fff"
_LETTERS = rf"[^\W\d_{_HAN}]+"
WORD = re.compile(rf"(?<![^\W{_HAN}]){_LETTERS}(?:(?:-|['’](?!s\b)){_LETTERS})*(?![^\W{_HAN}])")
_JOINS = re.compile(r" {1,2}|\^|, ?")
_MEDICAL = re.compile(
    r".{3,}(?:itis|osis|asis|omy|pathy|graphy?|gram|scopy|plasty|megaly|emia|oma|tion|sion|ity|ities|ical|ular|eal|ial"
    r"|ary|ous|ive|ized|ated|ened|ment|ness|ally|thorax|genic|static|nal|ral|tic|ance|ence)s?"
)
_SENTENCE_START = re.compile(r"(?:^|[.!?:;\n*•)-])[\s\"'(]*$")
_DONE_BY = re.compile(
    r"\b(?:(?:signed|dictated|transcribed|read|reported|reviewed|verified|approved|interpreted|ordered|requested"
    r"|referred|authori[sz]ed|authenticated|finali[sz]ed|acknowledged|received|accompanied|performed|typed) by"
    r"|(?:discussed|spoke|reviewed) (?:with|to)|d/w|(?:called|phoned|relayed|conveyed|communicated|faxed) to)[ :]+$",
    re.IGNORECASE,
)
_TELLING = re.compile(
    r"\b(?:discuss|call|phone|notif|spoke|told|inform|review|page|relay|convey|communicat|fax|sent|thank"
    r"|contact|accompan|will (?:follow|see)"
    r"|consent|aware|agree|acknowledg|read.?back|reach|message|ask|states|reports|denies|presents"
    r"|complain|confirm|is an? \d)",
    re.IGNORECASE,
)
_DEGREE = re.compile(r",? +\(?((?:[A-Z][a-z]?\.){2,}|[A-Z][A-Za-z-]+)")
_COLON = re.compile(r"\)?[ \t]*[:：][ \t]*")
_OWNED = re.compile(r"['’]s? (\w+)")
_PREPOSITION = re.compile(r"\b(?:with|by|to|for|per|from|and) $", re.IGNORECASE)
_PHRASE_END = re.compile(r"[.,;)\n]|$|['’]s\b| (?:at|on|in|by|from|who|and|for|of|via|was|is|has|will)\b")
_GERMAN = {"der", "und", "kein", "keine", "mit", "ist", "nicht", "ohne"}
_LOWER_CASE_TITLE = re.compile(rf"\b(?:(?:[Dd]r|[Mm]rs|[Pp]rof)\.? |mr\. )(?=[a-z])({WORD.pattern})")
_LOWER_CASE_LABEL = re.compile(
    r"\b(?i:name|dictated|transcribed|typed|signed)(?:(?<!name) by:?|:) +(?=[a-z])"
    rf"({WORD.pattern})(?:,? ({WORD.pattern}))?"
)
_MOST_PARTS = 5

_PEOPLE = "医师|医生|主任|教授|大夫|护士长?|技师|先生|女士|小姐|老师|阿姨|同志"
_LABELS = (
    rf"{_PEOPLE}|姓 ?名|患者|患儿|病人|家属|联系人|监护人|签 ?名|签字|(?:记录|录入|报告|审核|检查|操作"
    r"|申请|送检|复核|接收|接听|受检|打印)[者人员]?"
)
_RELATIVES = "其[子女夫妻父母兄弟姐妹]|儿子|女儿|丈夫|妻子|配偶|父亲|母亲|通知|告知|[与由请经]"
_NOT_NAMES = re.compile(
    "高血|高热|高龄|高度|高回|高密|高年|高级|黄疸|黄体|周围|周边|周身|左[侧肺乳肾叶上下心右腋肝前]|白细|白带|石灰|方向|方可|常规|连续|余[未无肺肝]"
    "|于[左右外我本今昨门]|曾[行于有在经患]|曲张|包[块膜]|任何|严重|舒张|康复|安静|程度|范围|钟方|毛[糙刺]|冷|麻[醉木]|查[体见]|古|房|路"
)


class _Words(NamedTuple):
    titles: set[str]
    roles: set[str]
    degrees: set[str]
    particles: set[str]
    never: set[str]
    ordinary: set[str]
    eponyms: set[str]
    heads: set[str]
    signing: set[str]
    given: set[str]
    given_or_word: set[str]
    also_names: set[str]
    surnames: set[str]
    compound_surnames: set[str]


@cache
def word_lists() -> _Words:
    lists = YAML(typ="safe").load((files(__package__) / "words.yaml").read_text(encoding="utf-8"))
    words = _Words(*(set(text.split()) for text in lists.values()))
    return words._replace(never=words.never | words.titles | words.roles | words.degrees)


@cache
def _chinese_patterns() -> list[re.Pattern[str]]:
    words = word_lists()
    surname = f"(?:{'|'.join(sorted(words.compound_surnames))}|[{''.join(sorted(words.surnames))}])"
    given = rf"(?:(?![的于在已和及与等因为主医])[{_HAN}])"
    end = rf"(?=[^{_HAN}]|$|[的于在已和及与等因为男女]|{_LABELS}|性别|年龄|陪同|确认|知晓|签|复述|电话)"
    return [
        re.compile(rf"(?:{_LABELS})[ \t]*[:：][ \t]*({surname} {{0,2}}{given}{{1,2}}?){end}"),
        re.compile(rf"姓 ?名[ \t]+({surname} {{0,2}}{given}{{1,2}}?){end}"),
        re.compile(rf"(?:{_LABELS})[ \t:：]*([{_HAN}]{{2,6}}(?:·[{_HAN}]{{2,6}})+)"),
        re.compile(rf"姓 ?名[ \t]*[:：][ \t]*([{_HAN}·]{{2,12}}?)(?=[^{_HAN}·]|$|性别|年龄)"),
        re.compile(rf"(?:{_LABELS}|{_RELATIVES})[ （(]?({surname}{given}{{1,2}}?){end}"),
        re.compile(rf"({surname}{given}{{0,2}}?)(?:副?主[任治])?(?:{_PEOPLE})"),
        re.compile(rf"(?<![{_HAN}])({surname}{given}{{1,2}})(?=[ ，,/]+(?:[男女][^{_HAN}]|\d+岁|[A-Z]{{0,3}}\d{{4}}))"),
        re.compile(rf"(?:{_LABELS})[:：][{_HAN}]{{2,4}}[、/ ]({surname}{given}{{1,2}})(?![{_HAN}:：])"),
    ]


def _chinese_names(text: str) -> Iterator[re.Match[str]]:
    for pattern in () if text.isascii() else _chinese_patterns():
        yield from (found for found in pattern.finditer(text) if not _NOT_NAMES.match(text, found.start(1)))


class NameFinder:
    """Finds the names in `texts`. A word that occurs in lower case among them, or in `words`, is an ordinary one."""

    def __init__(self, texts: Sequence[str], known: Collection[str], words: Collection[str]) -> None:
        self._words = word_lists()
        # An e-mail address has a name in lower case.
        pieces = {piece for text in texts for piece in text.split() if "@" not in piece}
        lower = {word for piece in pieces for word in WORD.findall(piece) if word.islower()}
        self._ordinary = {*lower, *words, *self._words.ordinary} - self._words.particles
        self._capitals_tell = len(self._ordinary & _GERMAN) < 3  # German gives every noun one.
        self._names: set[str] = set()
        self._chinese: set[str] = set()
        self._learn(known)
        for text in texts:
            self._learn(text[each.start : each.end] for each in self._by_context(text, by_shape=False))

    def _learn(self, names: Iterable[str]) -> None:
        for name in names:
            self._names.update(word.lower() for word in WORD.findall(name) if len(word) > 2 and self._is_unusual(word))
            self._chinese.update(re.findall(rf"[{_HAN}]{{3,4}}", name.replace("^", "")))

    def find(self, text: str) -> Iterator[Identifier]:
        yield from self._by_context(text, by_shape=True)
        for size in (3, 4) if self._chinese and not text.isascii() else ():
            yield from (
                Identifier(n, n + size, "name")
                for n in range(len(text) - size + 1)
                if text[n : n + size] in self._chinese
            )

    def _is_unusual(self, word: str) -> bool:
        """Tell whether a word is neither an ordinary one, nor an eponym, an initial or an abbreviation."""
        lower, lists = word.lower(), self._words
        if "-" in word and lower not in lists.never and lower not in lists.eponyms and lower not in self._ordinary:
            return any(self._is_unusual(part) for part in word.split("-") if not part.islower())
        if len(word) < 2 or lower in self._ordinary or lower in lists.never or lower in lists.eponyms:
            return False
        return not _MEDICAL.fullmatch(lower) and not (word.isupper() and not re.search("[AEIOUYÀ-Ý]", word))

    def _is_name_part(self, word: str) -> bool:
        return self._is_unusual(word) or word.lower() in self._words.particles or self._is_also_name(word)

    def _may_be_name(self, word: str) -> bool:
        capital = word[0].isupper() or re.match(r"(?:[ae]l-|[dl]['’])[A-Z]", word) is not None
        return capital and (len(word) == 1 or word.lower() not in self._words.never or self._is_also_name(word))

    def _is_also_name(self, word: str) -> bool:
        return word.lower() in self._words.also_names and (word.istitle() or word == "DOE")

    def _runs(self, text: str, words: Sequence[re.Match[str]]) -> Iterator[range]:
        """Yield each stretch of capitalised words, initials and particles, as places in `words`."""

        def joined(place: int) -> bool:
            gap = text[words[place - 1].end() : words[place].start()]
            initial = len(words[place - 1][0]) == 1 or words[place - 1][0] in ("St", "Wm")
            return bool(_JOINS.fullmatch(gap)) or (initial and gap in (".", ". "))

        place = 0
        while place < len(words):
            first = end = place
            while place < len(words) and (place == first or joined(place)):
                word = words[place][0]
                if self._may_be_name(word) and not self._is_label_or_degree(text, words[place], place > first):
                    end = place + 1
                elif word not in self._words.particles:
                    break
                place += 1
            if end > first:
                yield range(first, end)
            place = max(place, first + 1)

    def _is_label_or_degree(self, text: str, word: re.Match[str], within: bool) -> bool:
        if text.startswith((":", "："), word.end()):
            return not self._is_unusual(word[0]) or not within
        return len(word[0]) == 1 and self._degree_at(text, word.start() - 1)

    def _degree_at(self, text: str, place: int) -> bool:
        found = _DEGREE.match(text, max(place, 0))
        return found is not None and found[1].replace(".", "").lower() in self._words.degrees

    def _by_context(self, text: str, by_shape: bool) -> Iterator[Identifier]:
        yield from (Identifier(*found.span(1), "name") for found in _chinese_names(text))
        words, after_name = list(WORD.finditer(text)), -2
        shouting = sum(word[0].isupper() for word in words) > 0.8 * len(words) > 8
        for run in self._runs(text, words):
            parts = [words[place] for place in run]
            before = words[run[0] - 1] if run[0] else None
            after = words[run[-1] + 1] if run[-1] + 1 < len(words) else None
            listed = run[0] == after_name + 2 and before is not None and before[0].lower() == "and"
            found = self._cued(text, parts, before, listed, shouting)
            if not found and by_shape:
                found = self._by_shape(text, parts, after, shouting)
            if found:
                after_name = run[-1]
                yield Identifier(found[0].start(), found[-1].end(), "name")
        for titled in _LOWER_CASE_TITLE.finditer(text):
            if titled[1] not in self._words.never:
                yield Identifier(*titled.span(1), "name")
        for labelled in _LOWER_CASE_LABEL.finditer(text):
            if self._may_be_surname(labelled[1]):
                last = 2 if labelled[2] and self._may_be_surname(labelled[2]) else 1
                yield Identifier(labelled.start(1), labelled.end(last), "name")
        yield from self._by_given_name(text, words)

    def _may_be_surname(self, word: str) -> bool:
        lower, lists = word.lower(), self._words
        return self._is_also_name(word) or not (
            lower in lists.never or lower in lists.heads or _MEDICAL.fullmatch(lower)
        )

    def _by_given_name(self, text: str, words: Sequence[re.Match[str]]) -> Iterator[Identifier]:
        """Yield each common given name with its initials and surname, which needs no capitals to show it."""
        lists = self._words
        for place, word in enumerate(words):
            certain = word[0].lower() in lists.given
            if not certain and not (word[0].istitle() and word[0].lower() in lists.given_or_word):
                continue
            last = word
            for part in words[place + 1 : place + _MOST_PARTS]:
                gap, is_initial = text[last.end() : part.start()], len(part[0]) == 1
                alike = part[0][0].isupper() == word[0][0].isupper()
                if not alike or gap not in ((" ", ". ") if len(last[0]) == 1 else (" ",)):
                    break
                if not is_initial and not self._may_be_surname(part[0]):
                    break
                last = part
                if not is_initial and part[0].lower() not in lists.given | lists.particles:
                    break
            following = WORD.match(text, last.end() + 1) if text.startswith(" ", last.end()) else None
            is_eponym = following is not None and following[0].lower() in lists.heads
            if not is_eponym and (certain or (len(last[0]) > 1 and last is not word and last[0].istitle())):
                yield Identifier(word.start(), last.end(), "name")

    def _cued(
        self, text: str, parts: list[re.Match[str]], before: re.Match[str] | None, listed: bool, shouting: bool
    ) -> list[re.Match[str]]:
        """Return the words of a run that a title, a label or a degree shows to be a name."""
        lists, start, first = self._words, parts[0].start(), parts[0][0]
        cue, gap = (before[0], text[before.end() : start]) if before else ("", "")
        is_role = cue.lower() in lists.roles
        if cue.lower() in lists.titles and gap in (" ", ". ", "."):
            is_abbreviation = cue in ("MR", "MS", "mr", "ms") and not ("." in gap and first.isupper())
            sure = self._is_unusual(first) or not is_abbreviation
        elif (is_role and _COLON.fullmatch(gap)) or _DONE_BY.search(text, max(0, start - 30), start):
            sure = len(parts) > 1 or first.lower() not in self._ordinary
        elif listed or (is_role and gap in (" ", ", ", " (", " - ")):
            uncommon = any(part[0][1:].islower() and part[0].lower() not in lists.ordinary for part in parts)
            sure = uncommon or (self._is_unusual(first) and (len(parts) > 1 or len(first) > 3))
        else:
            has_degree = self._degree_at(text, parts[-1].end()) and any(len(part[0]) > 1 for part in parts)
            return parts[-_MOST_PARTS:] if has_degree and (not shouting or text[parts[-1].end()] == ",") else []
        if sure and shouting:  # In capitals, nothing but the words themselves shows where a name ends.
            for place in range(1, len(parts)):
                if (
                    len(parts[place - 1][0]) > 1
                    and len(parts[place][0]) > 1
                    and not self._is_name_part(parts[place][0])
                ):
                    return parts[:place]
        return parts[:_MOST_PARTS] if sure else []

    def _by_shape(
        self, text: str, parts: list[re.Match[str]], after: re.Match[str] | None, shouting: bool
    ) -> list[re.Match[str]]:
        """Return the words of a run that is a name by its look, or that holds a name which is known."""
        heads, end = self._words.heads, parts[-1].end()
        if parts[-1][0].lower() in heads or (after and after[0].lower() in heads and text[end : after.start()] == " "):
            return []
        if (owned := _OWNED.match(text, end)) and owned[1].lower() in heads:
            return []
        known = [part for part in parts if not self._names.isdisjoint([part[0].lower(), *part[0].lower().split("-")])]
        if shouting or not self._capitals_tell:
            return known[:1] + known[1:][-1:]
        start, first = parts[0].start(), parts[0][0]
        begins = not start or _SENTENCE_START.search(text, max(0, start - 6), start) is not None
        if (
            begins
            and len(parts) > 1
            and len(first) > 1
            and first.lower() in self._ordinary
            and text[parts[0].end()] == " "
        ):
            parts, begins = parts[1:], False
        unusual = [part[0] for part in parts if self._is_unusual(part[0])]
        if known or not unusual:
            return parts if known else []
        if any(word.isupper() for word in unusual):  # As a list gives it: SMITH, JOHN.
            enough = len(unusual) > 1 or text[parts[0].end() : parts[0].end() + 1] in (",", "^")
            return parts if len(parts) > 1 and enough and max(map(len, unusual)) > 4 else []
        if len(parts) > 1:
            return (
                parts if all(part[0].lower() not in self._words.ordinary for part in parts) or len(unusual) > 1 else []
            )
        preceding = re.split(r"[.;\n]", text[max(0, parts[0].start() - 60) : parts[0].start()])[-1]
        if _TELLING.search(text[end : end + 18].partition(".")[0]) or (not begins and _TELLING.search(preceding)):
            return parts
        return parts if _PREPOSITION.search(preceding) and _PHRASE_END.match(text, end) else []
