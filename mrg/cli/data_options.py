"""The options that say how to read data, which every command that takes data shares."""

import functools
import json
from collections.abc import Callable
from typing import Any

import click


def pairs_of(_context: click.Context, parameter: click.Parameter, texts: tuple[str, ...]) -> dict[str, str]:
    """Parse a repeated option's KEY=VALUE texts. It is a callback for click."""
    pairs = {}
    for text in texts:
        key, equals, value = (part.strip() for part in text.partition("="))
        if not (key and equals):
            raise click.BadParameter(f"'{text}' should have the form {parameter.metavar}.")
        if key in pairs:
            raise click.BadParameter(f"'{key}' is given twice.")
        pairs[key] = value
    return pairs


def _option_value(text: str) -> Any:
    """Read numbers, true, false, null and lists as in JSON, and anything else as text."""
    try:
        return json.loads(text)
    except ValueError:
        return text


def _encoding(_context: click.Context, _parameter: click.Parameter, name: str | None) -> str | None:
    from mrg.core.io.text import codec_name

    try:
        return name if name is None else codec_name(name)
    except ValueError as error:
        raise click.BadParameter(f"{error}.") from None


encoding_option = click.option(
    "--encoding", metavar="NAME", callback=_encoding, help="Of text files. By default it is detected."
)


def data_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options for reading data. The command gets those that were given as `data_settings`."""

    @click.option("--layout", metavar="NAME", help="A dataset plugin, or 'manifest'. By default it is recognised.")
    @click.option(
        "--layout-option", metavar="KEY=VALUE", multiple=True, callback=pairs_of, help="An option of the layout."
    )
    @click.option(
        "--column", metavar="OURS=THEIRS", multiple=True, callback=pairs_of, help="Your name for a manifest's column."
    )
    @click.option(
        "--target", type=click.Choice(["auto", "findings", "impression", "both"]), help="The text that is the report."
    )
    @click.option("--whole-reports", is_flag=True, help="Do not split a manifest's reports at their headings.")
    @encoding_option
    @click.option("--skip-bad", is_flag=True, help="Leave out studies with errors, and count them.")
    @functools.wraps(command)
    def with_settings(*arguments: Any, **options: Any) -> Any:
        settings = {
            "layout": options.pop("layout"),
            "options": {key: _option_value(text) for key, text in options.pop("layout_option").items()},
            "columns": options.pop("column"),
            "encoding": options.pop("encoding"),
            "target": options.pop("target"),
            "skip_bad": options.pop("skip_bad"),
        }
        settings = {key: value for key, value in settings.items() if value}
        settings |= {"split_reports": False} if options.pop("whole_reports") else {}
        return command(*arguments, data_settings=settings, **options)

    return with_settings
