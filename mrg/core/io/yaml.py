"""Reading YAML as plain data, with the scalars of YAML 1.2.

PyYAML follows YAML 1.1, where `5e-4` is text, `no` is false, `010` is eight and a repeated key silently wins.
"""

import re
from typing import Any

import yaml

from mrg.core.errors import MrgError

MAX_CHARACTERS = 200_000
MAX_DEPTH = 20
MAX_VALUES = 20_000
"""Counted with aliases expanded."""

_TAG = "tag:yaml.org,2002:"
_SCALARS = {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?(?:0|[1-9][0-9]{0,17})",
    "float": r"[-+]?(?:(?:\.[0-9]+|[0-9]+\.[0-9]*)(?:[eE][-+]?[0-9]{1,2})?|[0-9]+[eE][-+]?[0-9]{1,2})",
    "merge": r"<<",
}


class _Loader(yaml.SafeLoader):
    yaml_implicit_resolvers = {}  # noqa: RUF012
    _depth = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        event = self.peek_event()
        if getattr(event, "tag", None):
            raise _refusal(f"a recipe is plain data, and takes no tags such as {event.tag}", event.start_mark)
        if self._depth > MAX_DEPTH:
            raise _refusal(f"values are nested more than {MAX_DEPTH} deep", event.start_mark)
        self._depth += 1
        node = super().compose_node(parent, index)
        self._depth -= 1
        return node


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True


for _name, _pattern in _SCALARS.items():
    # The dumper quotes text that either version of YAML would read as something else.
    for _class in (_Loader, _Dumper):
        _class.add_implicit_resolver(_TAG + _name, re.compile(rf"^(?:{_pattern})$"), None)


def _refusal(problem: str, mark: Any) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=mark)


def _check(root: yaml.Node) -> None:
    """Walk the document with aliases expanded, before anything is built from it."""
    waiting, count = [(root, 0)], 0
    while waiting:
        node, depth = waiting.pop()
        count += 1
        if count > MAX_VALUES or depth > MAX_DEPTH:
            raise _refusal(f"it expands to more than {MAX_VALUES:,} values or {MAX_DEPTH} levels", node.start_mark)
        if isinstance(node, yaml.SequenceNode):
            waiting += [(item, depth + 1) for item in node.value]
        elif isinstance(node, yaml.MappingNode):
            seen = set()
            for key, value in node.value:
                if key.tag not in (_TAG + "str", _TAG + "merge"):
                    raise _refusal("a key must be a name; put it in quotes if it is one", key.start_mark)
                if key.value in seen:
                    raise _refusal(f"the key '{key.value}' is repeated", key.start_mark)
                seen.add(key.value)
                waiting.append((value, depth + 1))


def parse(text: str, source: str) -> Any:
    if len(text) > MAX_CHARACTERS:
        raise MrgError(f"{source} has more than {MAX_CHARACTERS:,} characters. Is it a recipe?")
    try:
        # Web pages and word processors hand out no-break spaces, which YAML would take for part of a name.
        loader = _Loader(text.replace("\xa0", " "))
        if (root := loader.get_single_node()) is None:
            return None
        _check(root)
        return loader.construct_document(root)
    except yaml.MarkedYAMLError as error:
        line = f" line {error.problem_mark.line + 1}" if error.problem_mark else ""
        hint = " Use spaces, not tabs." if "'\\t'" in str(error.problem) else ""
        raise MrgError(f"{source}{line}: {error.problem}.{hint}") from error
    except yaml.YAMLError as error:
        raise MrgError(f"{source} is not YAML: {str(error).splitlines()[0]}") from error


def dump(value: object) -> str:
    return yaml.dump(value, Dumper=_Dumper, sort_keys=False, allow_unicode=True, default_flow_style=None, width=120)
