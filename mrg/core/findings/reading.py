"""Making an extractor ready, and reading texts with it."""

from collections.abc import Mapping, Sequence
from typing import Any

from mrg.core.contracts.extractor import Extractor, Finding
from mrg.core.contracts.jobs import ExtractionError, Failure
from mrg.core.contracts.labeler import Labeler
from mrg.core.defaults import DEFAULTS
from mrg.core.errors import MrgError
from mrg.core.registry.options import make_plugin

ExtractorSpec = str | Mapping[str, Any] | None
"""An extractor's name, or a mapping of `use` and its options. None is the default extractor."""


def make_extractor(spec: ExtractorSpec = None) -> Extractor:
    """Make an extractor, for a plugin that builds on it. The caller must `fit` it."""
    extractor: Extractor = make_plugin("extractor", spec or DEFAULTS["extractor"])
    return extractor


def extractor_name(spec: ExtractorSpec = None) -> str:
    """Return the plugin's name in an extractor's spec, without its distribution."""
    spec = spec or DEFAULTS["extractor"]
    return str(spec if isinstance(spec, str) else spec["use"]).rpartition(":")[2]


def fitted_extractor(spec: ExtractorSpec = None) -> Extractor:
    """Make an extractor and load it. It gets no studies, so that it reads alike wherever it is used."""
    extractor = make_extractor(spec)
    extractor.fit([])
    if isinstance(extractor, Labeler) and not extractor.topics:
        raise MrgError(f"'{extractor_name(spec)}' takes its topics from data, so it cannot be the extractor.")
    return extractor


def read_findings(extractor: Extractor, texts: Sequence[str]) -> list[Sequence[Finding]]:
    """Return each text's findings. Equal texts are read once. If any fails, `ExtractionError` is raised."""
    read = try_read_findings(extractor, texts)
    if failures := {text: row for text, row in zip(texts, read, strict=True) if isinstance(row, Failure)}:
        raise ExtractionError(failures)
    return [row for row in read if not isinstance(row, Failure)]


def try_read_findings(extractor: Extractor, texts: Sequence[str]) -> list[Sequence[Finding] | Failure]:
    """Return each text's findings, or the `Failure` to read it. Equal texts are read once."""
    distinct = list(dict.fromkeys(texts))
    read = extractor.try_extract(distinct) if distinct else []
    findings = (finding for row in read if not isinstance(row, Failure) for finding in row)
    if len(read) != len(distinct) or not all(isinstance(finding, Finding) for finding in findings):
        raise MrgError(f"The extractor {type(extractor).__name__} must return a list of `Finding`s for each report.")
    by_text = dict(zip(distinct, read, strict=True))
    return [by_text[text] for text in texts]
