"""Reading and writing YAML as plain data, with the scalars of YAML 1.2 and within limits on size."""

import re
from pathlib import Path
from typing import Any

import yaml
from yaml.composer import Composer
from yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from mrg.core.errors import MrgError
from mrg.core.io.text import read_text

MAX_CHARACTERS = 200_000
MAX_DEPTH = 20
MAX_VALUES = 20_000
"""The most values that a document may have, with its aliases expanded."""

_HINTS = {
    "\t": " Use spaces, not tabs.",
    "`": " Remove Markdown's ``` lines, or put the text in quotation marks.",
    **{mark: f" Put a text that begins with {mark} in quotation marks." for mark in "@%"},
}
"""By the character at which parsing stopped."""
_TAG = "tag:yaml.org,2002:"
_DEFAULT_TAGS = {ScalarNode: f"{_TAG}str", SequenceNode: f"{_TAG}seq", MappingNode: f"{_TAG}map"}
_SCALARS = re.compile(
    r"(?P<null>~|null|Null|NULL|)"
    r"|(?P<bool>true|True|TRUE|false|False|FALSE)"
    r"|(?P<int>[-+]?(?:0|[1-9][0-9]{0,17}))"
    r"|(?P<float>[-+]?(?:(?:\.[0-9]+|[0-9]+\.[0-9]*)(?:[eE][-+]?[0-9]{1,2})?|[0-9]+[eE][-+]?[0-9]{1,2}))"
    r"|(?P<merge><<)"
)
"""The unquoted scalars that are not text. `010`, `1_000` and `2020-01-01` may be names, and stay text."""


def _plain_tag(kind: type[Node], value: str, implicit: tuple[bool, bool]) -> str | None:
    """Return the tag of an unquoted scalar that is not text."""
    match = _SCALARS.fullmatch(value) if kind is ScalarNode and implicit[0] else None
    return f"{_TAG}{match.lastgroup}" if match else None


class _Loader(Composer, yaml.CSafeLoader):
    """Parses with libyaml, but composes in Python, to refuse tags, repeated anchors and deep nesting as they come."""

    def __init__(self, text: str) -> None:
        yaml.CSafeLoader.__init__(self, text)
        Composer.__init__(self)
        self._depth = 0

    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        return _plain_tag(kind, value, implicit) or _DEFAULT_TAGS[kind]

    def compose_node(self, parent: Any, index: Any) -> Any:
        event: Any = self.peek_event()
        if getattr(event, "tag", None):
            raise _refusal(f"a recipe is plain data, and takes no tags such as {event.tag}", event.start_mark)
        if event.anchor in self.anchors and not isinstance(event, yaml.AliasEvent):
            raise _refusal(f"the anchor '{event.anchor}' is repeated", event.start_mark)
        if self._depth > MAX_DEPTH:
            raise _refusal(f"values are nested more than {MAX_DEPTH} deep", event.start_mark)
        self._depth += 1
        node = super().compose_node(parent, index)
        self._depth -= 1
        return node


class _Dumper(yaml.SafeDumper):
    """Writes no aliases, and quotes the text that `parse` or a reader of YAML 1.1 would take for something else."""

    def ignore_aliases(self, data: Any) -> bool:
        return True

    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        return _plain_tag(kind, value, implicit) or super().resolve(kind, value, implicit)

    def choose_scalar_style(self) -> str:
        # Outside double quotes, a line break such as U+0085 would read back as a space.
        event: Any = self.event
        return '"' if self.analyze_scalar(event.value).multiline else super().choose_scalar_style()


def _refusal(problem: str, mark: Any) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=mark)


def _check(root: Node) -> None:
    """Check the keys, and the size with aliases expanded, before anything is built from the document."""
    waiting, count = [(root, 0)], 0
    while waiting:
        node, depth = waiting.pop()
        count += 1
        if count > MAX_VALUES or depth > MAX_DEPTH:
            raise _refusal(f"it expands to more than {MAX_VALUES:,} values or {MAX_DEPTH} levels", node.start_mark)
        if isinstance(node, SequenceNode):
            waiting += [(item, depth + 1) for item in node.value]
        elif isinstance(node, MappingNode):
            seen = set()
            for key, value in node.value:
                if key.tag not in (_TAG + "str", _TAG + "merge"):
                    raise _refusal("a key must be a name; put it in quotes if it is one", key.start_mark)
                if key.value in seen:
                    raise _refusal(f"the key '{key.value}' is repeated", key.start_mark)
                seen.add(key.value)
                waiting.append((value, depth + 1))


def parse(text: str, source: str) -> Any:
    """Read one YAML document. `source` names it in messages."""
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
        mark: Any = error.problem_mark
        hint = _HINTS.get(text.removeprefix("\ufeff")[mark.index : mark.index + 1], "")
        problem = ", ".join(filter(None, (error.context, error.problem)))
        line = min(mark.line, text.count("\n") + text.count("\r")) + 1  # libyaml puts the end on a further line.
        raise MrgError(f"{source} line {line}: {problem}.{hint}") from error
    except (yaml.YAMLError, UnicodeError) as error:
        raise MrgError(f"{source} is not YAML: {str(error).splitlines()[0]}") from error


def read_yaml(path: Path) -> Any:
    """Read a YAML file as recipes are read: in any usual encoding, and with `no` and `on` as words."""
    return parse(read_text(path), str(path))


def dump(value: object) -> str:
    """Write plain data as YAML, with keys in their own order and without aliases."""
    return yaml.dump(value, Dumper=_Dumper, sort_keys=False, allow_unicode=True, default_flow_style=None, width=1 << 30)
