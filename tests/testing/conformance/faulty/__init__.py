"""Plugins with one deliberate fault each. Importing a kind's module enrols them in `FAULTY`."""

from tests.testing.conformance.faulty import (
    component,
    contract,
    dataset,
    decoder,
    deidentifier,
    encoder,
    extractor,
    fusion,
    guard,
    interpreter,
    labeler,
    metric,
    protocol,
    reranker,
    retriever,
    splitter,
)
from tests.testing.conformance.faulty.enrolment import FAULTY

__all__ = [
    "FAULTY",
    "component",
    "contract",
    "dataset",
    "decoder",
    "deidentifier",
    "encoder",
    "extractor",
    "fusion",
    "guard",
    "interpreter",
    "labeler",
    "metric",
    "protocol",
    "reranker",
    "retriever",
    "splitter",
]
