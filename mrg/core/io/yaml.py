"""Reading and writing YAML 1.2 as plain data, within limits on size."""

import io
import re
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.composer import Composer
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.events import AliasEvent
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode
from ruamel.yaml.representer import SafeRepresenter
from ruamel.yaml.resolver import VersionedResolver
from ruamel.yaml.tag import Tag

from mrg.core.errors import MrgError

MAX_CHARACTERS = 200_000
MAX_DEPTH = 20
MAX_VALUES = 20_000
"""Counted with aliases expanded."""

_TAG = "tag:yaml.org,2002:"
_SCALARS = re.compile(
    r"(?P<null>~|null|Null|NULL|)"
    r"|(?P<bool>true|True|TRUE|false|False|FALSE)"
    r"|(?P<int>[-+]?(?:0|[1-9][0-9]{0,17}))"
    r"|(?P<float>[-+]?(?:(?:\.[0-9]+|[0-9]+\.[0-9]*)(?:[eE][-+]?[0-9]{1,2})?|[0-9]+[eE][-+]?[0-9]{1,2}))"
    r"|(?P<merge><<)"
)


class _Resolver(VersionedResolver):
    """Types only plain decimals, booleans and null. `010`, `1_000` and `2020-01-01` may be names, and stay text."""

    processing_version = (1, 2)

    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        if kind is not ScalarNode or not implicit[0]:
            return super().resolve(kind, value, implicit)
        found = _SCALARS.fullmatch(value)
        return Tag(suffix=f"{_TAG}{found.lastgroup if found else 'str'}")


class _QuotingResolver(_Resolver):
    """Makes `dump` also quote the text that a reader of YAML 1.1 would take for something else, such as `no`."""

    processing_version = (1, 1)

    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        tag = super().resolve(kind, value, implicit)
        return VersionedResolver.resolve(self, kind, value, implicit) if tag == _TAG + "str" else tag


class _Composer(Composer):
    """Refuses tags, repeated anchors and deep nesting while the document is read."""

    def compose_node(self, parent: Any, index: Any) -> Any:
        event = self.parser.peek_event()
        if getattr(event, "tag", None):
            raise _refusal(f"a recipe is plain data, and takes no tags such as {event.tag}", event.start_mark)
        if event.anchor in self.anchors and not isinstance(event, AliasEvent):
            raise _refusal(f"the anchor '{event.anchor}' is repeated", event.start_mark)
        if self.depth > MAX_DEPTH:
            raise _refusal(f"values are nested more than {MAX_DEPTH} deep", event.start_mark)
        return super().compose_node(parent, index)


class _Representer(SafeRepresenter):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_scalar(self, tag: Any, value: Any, style: Any = None, anchor: Any = None) -> ScalarNode:
        # Within brackets, a bare leading colon would be read as a mapping, and YAML 1.1 stops at a question mark.
        return super().represent_scalar(tag, value, "'" if value.startswith(":") or "?" in value else style, anchor)


def _refusal(problem: str, mark: Any) -> MarkedYAMLError:
    return MarkedYAMLError(problem=problem, problem_mark=mark)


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
    yaml = YAML(typ="safe", pure=True)
    yaml.Resolver, yaml.Composer = _Resolver, _Composer
    try:
        # Web pages and word processors hand out no-break spaces, which YAML would take for part of a name.
        if (root := yaml.compose(text.replace("\xa0", " "))) is None:
            return None
        _check(root)
        return yaml.constructor.construct_document(root)
    except MarkedYAMLError as error:
        line = f" line {error.problem_mark.line + 1}" if error.problem_mark else ""
        hint = " Use spaces, not tabs." if "'\\t'" in str(error.problem) else ""
        raise MrgError(f"{source}{line}: {error.problem}.{hint}") from error
    except (YAMLError, AssertionError) as error:  # ruamel.yaml asserts that it knows a %YAML line's version.
        raise MrgError(f"{source} is not YAML: {str(error).splitlines()[0]}") from error


def dump(value: object) -> str:
    """Write plain data as YAML, with keys in their own order and without aliases."""
    yaml = YAML(typ="safe", pure=True)
    yaml.Resolver, yaml.Representer = _QuotingResolver, _Representer
    yaml.representer.sort_base_mapping_type_on_output = False
    yaml.width = 1 << 30  # Its line folding can add a space to a long word.
    text = io.StringIO()
    yaml.dump(value, text)
    return text.getvalue()
