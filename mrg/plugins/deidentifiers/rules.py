"""The default de-identifier, which needs no download."""

import re
from collections.abc import Collection, Iterator, Sequence

from mrg.plugins.deidentifiers.names import WORD, NameFinder, word_lists
from mrg.plugins.deidentifiers.patterns import find_patterns, numbers_after
from mrg.sdk import Deidentifier, Identifier

_CHINESE_SIGNER = r"(?:报告|审核|检查|诊断|复核|记录|录入)(?:医[师生]|[者人员]|日期|时间)|医[师生]签[名字]|签名"
_SIGNATURE = re.compile(
    r"(?:(?<=\n)|(?<=[.。] )|(?<=。)|^)[ \t]*(?:(?:this report (?:was|has been) )?(?:electronically |digitally |e-)?"
    r"(?:signed|dictated|transcribed|verified|approved|authenticated|finali[sz]ed|reported|interpreted|read)\b"
    rf"|radiologist:|{_CHINESE_SIGNER}).*",
    re.IGNORECASE,
)
_CODE = re.compile(r"[A-Za-z\d][A-Za-z\d-]{4,}")


def _signatures(text: str, found: Sequence[Identifier]) -> Iterator[Identifier]:
    """Yield the rest of each line that holds nothing but a signature. One that holds more keeps its other words."""
    lists = word_lists()
    for line in _SIGNATURE.finditer(text) if found else ():
        rest = list(line[0])
        for each in found:
            for place in range(max(each.start, line.start()), min(each.end, line.end())):
                rest[place - line.start()] = " "
        left = re.sub(_CHINESE_SIGNER, " ", "".join(rest))
        allowed = lists.signing | lists.roles | lists.degrees | lists.titles
        words = {part.lower() for word in WORD.findall(left) for part in word.split("-")}
        if rest != list(line[0]) and words <= allowed and not re.search("[\u3400-\u9fff]", left):
            yield Identifier(*line.span(), "signature")


class Rules(Deidentifier):
    """Finds names, dates, phone and record numbers, addresses, e-mail and signature lines, in English and Chinese.

    It goes by patterns, titles and labels, and by the names and numbers that the data itself gives.
    """

    def find(self, texts: Sequence[str], known: Collection[str], words: Collection[str]) -> list[list[Identifier]]:
        names = NameFinder(texts, known, words)
        numbers = {value for value in known if _CODE.fullmatch(value) and sum(map(str.isdigit, value)) > 3}
        results = []
        for text in texts:
            people = list(names.find(text))
            found = [*find_patterns(text), *people, *numbers_after(text, people)]
            found += [Identifier(*code.span(), "id") for code in _CODE.finditer(text) if code[0] in numbers]
            results.append([*_signatures(text, found), *found])
        return results
