"""How many planted identifiers a de-identifier finds, and how many words of untouched reports it changes.

    python benchmarks/identifier_recall.py DATA [--language zh] [--part development] [--ner] [--show]

An identifier counts as found only if all its letters and digits are. No names are given as known.
"""

import argparse
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from identifiers import plant

from mrg.cli.common import print_table
from mrg.core.data.loading import load_data
from mrg.core.data.settings import DataSettings
from mrg.plugins.deidentifiers.ner import HubNer
from mrg.plugins.deidentifiers.rules import Rules
from mrg.sdk import Deidentifier

_WORD = re.compile(r"[\u3400-\u9fff]|[^\W_\u3400-\u9fff]+")


def covered(finders: Sequence[Deidentifier], texts: Sequence[str]) -> list[set[int]]:
    """Return the places of each text that would be replaced."""
    found = zip(*(finder.find(texts, (), ()) for finder in finders), strict=True)
    return [{place for own in lists for each in own for place in range(each.start, each.end)} for lists in found]


def main() -> None:
    """Plant identifiers in reports, and print how many are found."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--language", choices=["en", "zh"], default="en")
    parser.add_argument("--part", choices=["development", "held-out"], default="held-out")
    parser.add_argument("--reports", type=int, help="Take only the first so many.")
    parser.add_argument("--ner", action="store_true", help="Add hub-ner to the rules.")
    parser.add_argument("--show", action="store_true", help="Print each mistake.")
    given = parser.parse_args()

    studies = load_data(given.data, DataSettings(), reports=False, images=False).studies[: given.reports]
    reports = [text for study in studies if (text := f"{study.findings} {study.impression}".strip() or study.report)]
    finders = [Rules(), *([HubNer()] if given.ner else [])]
    planted, total, found = plant(reports, given.part, given.language), Counter[str](), Counter[str]()
    for each, places in zip(planted, covered(finders, [each.text for each in planted]), strict=True):
        for span in each.spans:
            whole = all(place in places for place in range(span.start, span.end) if each.text[place].isalnum())
            total.update([span.kind, "all"])
            found.update([span.kind, "all"] if whole else [])
            if given.show and not whole:
                print("Missed:", repr(each.text[max(0, span.start - 25) : span.end + 12]))
    print_table(["Kind", "Planted", "Found"], ([kind, n, f"{found[kind] / n:.1%}"] for kind, n in total.most_common()))

    untouched = [*reports, *(study.indication for study in studies if study.indication)]
    words = changed = 0
    for text, places in zip(untouched, covered(finders, untouched), strict=True):
        for word in _WORD.finditer(text):
            words += 1
            changed += word.start() in places
            if given.show and word.start() in places:
                print("Changed:", repr(word[0]), "in", repr(text[max(0, word.start() - 25) : word.end() + 20]))
    print(
        f"Of the {words:,} words of the untouched reports and indications, {changed:,} changed ({changed / words:.3%})."
    )


if __name__ == "__main__":
    main()
