"""What the commands that run an extractor share: `mrg findings`, `mrg label` and `mrg reviews`."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from mrg.core.errors import MrgError
from mrg.core.files import refuse_existing


def name_or_mapping(text: str) -> Any:
    """Read the text of an option that takes a plugin's name, or a mapping in YAML."""
    from mrg.core.io.yaml import parse

    return parse(text, "The extractor") if text.lstrip().startswith("{") else text


def extractor_settings(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add `--set` and `--terms`. The command gets the options that they give as `options`."""

    @click.option(
        "--terms",
        metavar="FILE",
        type=click.Path(exists=True, dir_okay=False, path_type=Path),
        help="Your own terms in YAML, for the lexicon.",
    )
    @click.option("--set", "overrides", metavar="KEY=VALUE", multiple=True, help="Its option: OPTION or NAME.OPTION.")
    @functools.wraps(command)
    def with_options(*arguments: Any, terms: Path | None, overrides: tuple[str, ...], **others: Any) -> Any:
        from mrg.core.recipes.layers import parse_overrides

        options = parse_overrides(overrides) | ({"terms": str(terms)} if terms else {})
        return command(*arguments, options=options, **others)

    return with_options


def refuse_output(out: Path, data: Path, overwrite: bool) -> None:
    """Refuse an output that exists, and even with `overwrite` one that is the data."""
    from mrg.scoring.sources import is_same_file

    if is_same_file(out, data):
        raise MrgError(f"--out would replace the data, {data}. Name another file.")
    refuse_existing([out], overwrite)
