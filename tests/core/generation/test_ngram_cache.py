import random

import pytest
import torch

from mrg.core.generation.beam_search import beam_search
from mrg.core.generation.logits import LogitsProcessor
from mrg.core.generation.ngram_cache import NgramCache
from tests.support import vocabulary

WORDS, CPU = vocabulary(["a b c d"]), torch.device("cpu")


def by_hand(reports, draft):
    """Each place counts its report's weight times 4 for each of the draft's last tokens, up to 8, that it matches."""
    counts = torch.zeros(WORDS.size)
    for text, weight in reports:
        ids = [WORDS.start, *WORDS.encode(text), WORDS.end]
        for place in range(1, len(ids)):
            matched = max(
                n for n in range(min(8, place, len(draft)) + 1) if not n or ids[place - n : place] == draft[-n:]
            )
            counts[ids[place]] += weight * 4**matched if matched else 0
    return counts


@pytest.mark.parametrize("seed", range(3))
def test_it_counts_how_the_reports_go_on_as_beams_are_reordered_and_studies_leave(seed):
    generator = random.Random(seed)
    reports = [
        [(" ".join(generator.choices("aaab", k=generator.randint(1, 14))), generator.random()) for _ in range(count)]
        for count in (3, 0, 1, 4)
    ]
    echo, drafts = NgramCache(WORDS, reports, CPU), [[[WORDS.start]] * 2 for _ in reports]
    state = echo.start({}, 2)
    for step in range(14):
        logits, state = echo.step(state, torch.tensor(drafts)[..., -1])
        expected = [[by_hand(own, draft) for draft in beams] for own, beams in zip(reports, drafts, strict=True)]
        torch.testing.assert_close(logits.exp(), torch.stack([torch.stack(beams) for beams in expected]))
        going = [0, 3] if step == 5 else range(len(reports))
        parents = [generator.choices((0, 1), k=2) for _ in going]
        state = echo.select(state, torch.tensor(parents), torch.tensor(going) if step == 5 else None)
        reports = [reports[study] for study in going]
        drafts = [
            [drafts[study][parent] + WORDS.encode(generator.choice("aaaaaaabc")) for parent in own]
            for study, own in zip(going, parents, strict=True)
        ]


def test_alone_it_recites_the_weightiest_report():
    echo = NgramCache(WORDS, [[("a b a c", 0.7), ("d c", 0.3)], [("a b a c", 0.3), ("d c", 0.7)]], CPU)
    found = beam_search(echo, {}, 2, LogitsProcessor(WORDS, CPU, 9), beams=1, length_penalty=0)
    assert [WORDS.decode(best.tokens) for (best,) in found] == ["a b a c", "d c"]
