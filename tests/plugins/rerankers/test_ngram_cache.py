import random
from unittest.mock import Mock, call

import numpy as np
import pytest
import torch

from mrg.core.generation.beam_search import beam_search
from mrg.core.generation.logits import LogitsProcessor
from mrg.plugins.rerankers.ngram_cache import Borrowing, NgramCache, ReportTokens
from mrg.sdk import SimilarCases
from tests.plugins.rerankers.contexts import context_of
from tests.support import vocabulary

WORDS, CPU = vocabulary(["a b c d"]), torch.device("cpu")


def cache_of(reports):
    encoded = [[(np.array([WORDS.start, *WORDS.encode(text), WORDS.end]), w) for text, w in each] for each in reports]
    return NgramCache(WORDS, encoded, CPU)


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
    cache, drafts = cache_of(reports), [[[WORDS.start]] * 2 for _ in reports]
    state = cache.start({}, 2)
    for step in range(14):
        logits, state = cache.step(state, torch.tensor(drafts)[..., -1])
        expected = [[by_hand(own, draft) for draft in beams] for own, beams in zip(reports, drafts, strict=True)]
        torch.testing.assert_close(logits.exp(), torch.stack([torch.stack(beams) for beams in expected]))
        going = [0, 3] if step == 5 else range(len(reports))
        parents = [generator.choices((0, 1), k=2) for _ in going]
        state = cache.select(state, torch.tensor(parents), torch.tensor(going) if step == 5 else None)
        reports = [reports[study] for study in going]
        drafts = [
            [drafts[study][parent] + WORDS.encode(generator.choice("aaaaaaabc")) for parent in own]
            for study, own in zip(going, parents, strict=True)
        ]


def test_alone_it_recites_the_weightiest_report():
    cache = cache_of([[("a b a c", 0.7), ("d c", 0.3)], [("a b a c", 0.3), ("d c", 0.7)]])
    found = beam_search(cache, {}, 2, LogitsProcessor(WORDS, CPU, 9), beams=1, length_penalty=0)
    assert [WORDS.decode(best.tokens) for (best,) in found] == ["a b a c", "d c"]


def test_a_report_is_encoded_once_and_never_by_another_vocabulary(monkeypatch):
    for words in (vocabulary(["a b"]), vocabulary(["b c d e a"])):
        wanted = [words.encode("b a")] * 2
        monkeypatch.setattr(words, "encode", encode := Mock(wraps=words.encode))
        borrowing = Borrowing(0.5, 0.1, ReportTokens(context_of(["b a"] * 3, words)))
        caches = [borrowing.decoder([SimilarCases(("b a",), (1.0,))]) for _ in range(2)]
        found = [beam_search(each, {}, 1, LogitsProcessor(words, CPU, 9), beams=1, length_penalty=0) for each in caches]
        assert [list(best.tokens) for ((best,),) in found] == wanted
        assert encode.call_args_list.count(call("b a")) == 1
