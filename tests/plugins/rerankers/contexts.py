"""What a run would lend to a reranker."""

from types import SimpleNamespace

import torch

from mrg.core.evaluation.protocol import prepare
from mrg.core.findings.topics import FindingTopics
from mrg.core.generation.utility import Utility
from mrg.core.modeling.wording_index import TrainingWording, WordingIndex
from mrg.sdk import RerankerContext, Study, make_plugin


def context_of(reports, vocabulary=None, topics=(), voters=(), rare=()):
    """Each report is another patient's."""
    index = WordingIndex.fit(Study(str(n), str(n), report=text) for n, text in enumerate(reports))
    findings = FindingTopics()
    findings.restore(topics, [], rare)
    return RerankerContext(
        vocabulary=vocabulary,
        device=torch.device("cpu"),
        findings=findings,
        wording=TrainingWording([index]),
        prepare=prepare,
        expected_scores=Utility([SimpleNamespace(make=lambda: make_plugin("metric", "rouge-l"))], []).expected,
        reports=reports,
        voters=voters,
    )
