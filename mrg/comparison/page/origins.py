"""Where the results came from: each system's recipe as dotted keys, and the provenance in brief."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from mrg.comparison.ranking import Results
from mrg.core.evaluation.protocol import name_of


def _settings(path: Sequence[object], tree: object) -> Iterator[tuple[str, str]]:
    """Yield a tree's leaves, as JSON. A list of plain values is one leaf."""
    if isinstance(tree, list | tuple) and any(isinstance(item, Mapping) for item in tree):
        tree = dict(enumerate(tree))
    if isinstance(tree, Mapping) and tree:
        for key, branch in tree.items():
            yield from _settings([*path, key], branch)
    else:
        yield ".".join(map(str, path)), json.dumps(tree, ensure_ascii=False, default=str)


def recipe_settings(system: Results) -> list[tuple[str, str]] | None:
    """List the dotted keys and the values of a system's recipe. None for a file of drafts."""
    return list(_settings([], system["provenance"][0]["recipe"])) if system["provenance"] else None


class Origin(NamedTuple):
    """The provenance of the comparison or of a system. What several runs share is given once."""

    name: str
    commands: list[str]
    facts: str
    uncommitted: list[str]
    """The distributions whose code differed from their commit."""


def _distinct(values: Iterable[object]) -> list[str]:
    return list(dict.fromkeys(str(value) for value in values if value is not None))


def _origin(name: str, records: Sequence[Results]) -> Origin:
    software = [item for record in records for item in record["software"].items()]
    facts = {
        "Seed": (record.get("seed") for record in records),
        "Data": ((record["data"]["fingerprint"] or "unknown")[:12] for record in records),
        "Protocol": (name_of(record["protocol"]) for record in records),
        "Software": (
            f"{package} {exact['version']}" + (f" at {exact['commit'][:10]}" if exact.get("commit") else "")
            for package, exact in software
        ),
    }
    said = [f"{label}: {', '.join(known)}." for label, values in facts.items() if (known := _distinct(values))]
    uncommitted = _distinct(package for package, exact in software if exact.get("uncommitted"))
    return Origin(name, _distinct(record["command"] for record in records), " ".join(said), uncommitted)


def origins(results: Results) -> list[Origin]:
    """Summarise the provenance of the comparison, and of each system that has one."""
    systems = (_origin(system["name"], system["provenance"]) for system in results["systems"] if system["provenance"])
    return [_origin("This comparison", [results["provenance"]]), *systems]
