"""Files of sentences with their findings, one a line: SENTENCE => FINDING | FINDING.

A finding is +present, ?uncertain or -absent, then its name, then any of side=, place=, organ=, size=, change=,
with= and without= (attributes, between commas). Each that is not absent must be listed once, with any side.
"""

from pathlib import Path

from mrg.core.registry.options import make

EXTRACTOR = make("extractor", "lexicon")
STATES = {"+": "present", "?": "uncertain", "-": "absent"}


def sentences_in(name):
    """Return a file's sentences, each with the findings written after it."""
    lines = Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()
    pairs = (line.split(" =>") for line in lines if line and not line.startswith("#"))
    return {sentence: [written.strip() for written in expected.split("|") if written] for sentence, expected in pairs}


def _fits(finding, written):
    head, *details = written.split("; ")
    wanted = {"state": STATES[head[0]], "name": head[1:]} | dict(detail.split("=") for detail in details)
    if finding.stated:
        wanted.setdefault("side", None)
    having, lacking = (set(filter(None, wanted.pop(key, "").split(","))) for key in ("with", "without"))
    actual = finding.as_json() | {"organ": (finding.place or "").partition(",")[0]}
    attributes = set(finding.attributes)
    return having <= attributes and not lacking & attributes and all(actual[key] == wanted[key] for key in wanted)


def differences(findings, expected):
    """Return what is written and was not read, and the stated findings that are not written."""
    missed, left = [], list(findings)
    for written in expected:
        if match := next((finding for finding in left if _fits(finding, written)), None):
            left.remove(match)
        else:
            missed.append(written)
    return missed, [finding for finding in left if finding.stated]


def unread(report):
    """Return the clauses that the extractor lists as unread."""
    return [report[start:end] for start, end in EXTRACTOR.unread(report)]
