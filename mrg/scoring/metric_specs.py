"""The metrics that a command or a function was asked for, and the one that counts findings, which is always added."""

from collections.abc import Mapping, Sequence
from typing import Any

from mrg.core.contracts.metric import Metric
from mrg.core.defaults import DEFAULTS
from mrg.core.errors import MrgError
from mrg.core.evaluation.protocol import ProtocolSpec, name_of
from mrg.core.findings.reading import ExtractorSpec
from mrg.core.io.yaml import parse
from mrg.core.registry.discovery import installed
from mrg.core.registry.events import Events
from mrg.core.registry.options import make_plugin, options_of

MetricSpec = str | Mapping[str, Any] | Metric
"""A name, a mapping of `use` and options or its YAML text, or a metric itself."""


def _make(spec: Any, extractor: ExtractorSpec) -> Metric:
    """Make a metric. As in a recipe, an option for an extractor that is left unset gets `extractor`."""
    options = dict(spec) if isinstance(spec, Mapping) else {"use": spec}
    if extractor and isinstance(options.get("use"), str):
        for name, option in options_of(installed().find("metric", options["use"]).load()).items():
            if name in ("extractor", "labeler") and option.default is None and options.get(name) is None:
                spec = options = options | {name: extractor}
    metric: Metric = make_plugin("metric", spec)
    return metric


def make_metrics(specs: Sequence[MetricSpec], extractor: ExtractorSpec = None) -> list[Metric]:
    """Make each metric once. No specs give the defaults."""
    specs = specs or DEFAULTS["metrics"]
    parsed = [parse(spec, f"The metric {spec!r}") if isinstance(spec, str) else spec for spec in specs]
    distinct = [spec for number, spec in enumerate(parsed) if spec not in parsed[:number]]
    return [spec if isinstance(spec, Metric) else _make(spec, extractor) for spec in distinct]


def specs_for(specs: Sequence[MetricSpec], protocol: ProtocolSpec, events: Events) -> list[MetricSpec]:
    """Return the metrics that were asked for, or else the defaults and those that papers report under the protocol."""
    chosen = list(specs or DEFAULTS["metrics"])
    for name in () if specs else DEFAULTS["published"].get(name_of(protocol), ()):
        try:
            make_plugin("metric", name)
            chosen.append(name)
        except MrgError as error:
            events.warn(f"The metric '{name}' is left out. " + error.message)
    return chosen


def with_findings(metrics: Sequence[Metric], extractor: ExtractorSpec) -> list[Metric]:
    """Add the metric that counts errors in the extractor's findings, unless one of `metrics` has its scores."""
    counting = _make(DEFAULTS["findings_metric"], extractor)
    is_there = any(metric.scores.keys() & counting.scores.keys() for metric in metrics)
    return [*metrics] if is_there else [*metrics, counting]
