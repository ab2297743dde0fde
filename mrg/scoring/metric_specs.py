"""The metrics that a command or a function was asked for."""

from collections.abc import Mapping, Sequence
from typing import Any

from mrg.core.contracts.metric import Metric
from mrg.core.defaults import DEFAULTS
from mrg.core.errors import MrgError
from mrg.core.io.yaml import parse
from mrg.core.registry.events import Events
from mrg.core.registry.options import make_plugin

MetricSpec = str | Mapping[str, Any] | Metric
"""A name, a mapping of `use` and options or its YAML text, or a metric itself."""


def make_metrics(specs: Sequence[MetricSpec]) -> list[Metric]:
    """Make each metric once. No specs give the defaults."""
    specs = specs or DEFAULTS["metrics"]
    parsed = [parse(spec, f"The metric {spec!r}") if isinstance(spec, str) else spec for spec in specs]
    distinct = [spec for number, spec in enumerate(parsed) if spec not in parsed[:number]]
    return [spec if isinstance(spec, Metric) else make_plugin("metric", spec) for spec in distinct]


def metrics_for(specs: Sequence[MetricSpec], protocol: str, events: Events) -> list[Metric]:
    """Make the metrics that were asked for, or else the defaults and those that papers report under the protocol."""
    metrics = make_metrics(specs)
    for name in () if specs else DEFAULTS["published"].get(protocol, ()):
        try:
            metrics.append(make_plugin("metric", name))
        except MrgError as error:
            events.warn(f"The metric '{name}' is left out. " + error.message)
    return metrics
