from pathlib import Path

import pytest

from mrg.core.registry.options import make

EXTRACTOR = make("extractor", "lexicon")
STATES = {"+": "present", "?": "uncertain", "-": "absent"}
LINES = Path(__file__).with_name("english_sentences.txt").read_text(encoding="utf-8").splitlines()
SENTENCES = [line.split(" =>") for line in LINES if line and not line.startswith("#")]


def fits(finding, written):
    head, *details = written.strip().split("; ")
    wanted = {"state": STATES[head[0]], "name": head[1:]} | dict(detail.split("=") for detail in details)
    if finding.stated:
        wanted.setdefault("side", None)
    attribute = wanted.pop("with", None)
    return attribute in (None, *finding.attributes) and all(getattr(finding, key) == wanted[key] for key in wanted)


@pytest.mark.parametrize(("sentence", "expected"), SENTENCES, ids=[sentence for sentence, _ in SENTENCES])
def test_sentence(sentence, expected):
    (findings,) = EXTRACTOR.extract([sentence])
    wanted = expected.split("|") if expected else []
    missed = [written for written in wanted if not any(fits(finding, written) for finding in findings)]
    invented = [f for f in findings if f.stated and not any(fits(f, written) for written in wanted)]
    assert (missed, invented) == ([], [])
