"""`mrg cache`."""

import shutil
from datetime import datetime
from pathlib import Path
from typing import Any

import click

from mrg.cli.common import json_flag, print_json, print_table
from mrg.core.files import cache_folder
from mrg.core.reply_cache import REPLIES

_KINDS = {"features": "{items:,}", "fine-tuned": "fine-tuned weights", REPLIES: "{items:,} replies"}
"""The cache's folders, each with how its content is shown."""


def _entries() -> list[dict[str, Any]]:
    from mrg.core.batching.feature_store import count_items

    entries = []
    for folder in sorted(folder for kind in _KINDS for folder in cache_folder().glob(f"{kind}/*/")):
        files = [path.stat() for path in folder.rglob("*") if path.is_file()]
        written = datetime.fromtimestamp(max((file.st_mtime for file in files), default=folder.stat().st_mtime))
        size = sum(file.st_size for file in files)
        items = len(files) if folder.parent.name == REPLIES else count_items(folder)
        entry = {"path": str(folder), "kind": folder.parent.name, "items": items, "bytes": size}
        entries.append(entry | {"written": f"{written:%Y-%m-%d %H:%M}"})
    return entries


def _content(entry: dict[str, Any]) -> str:
    return _KINDS[entry["kind"]].format(**entry)


def _total(entries: list[dict[str, Any]]) -> str:
    return (
        f"{sum(entry['bytes'] for entry in entries) / 1e6:,.1f} MB of features, weights and replies in {cache_folder()}"
    )


@click.group(invoke_without_command=True)
@json_flag
@click.pass_context
def cache(context: click.Context, as_json: bool) -> None:
    """Show the cached features of frozen encoders, the weights of fine-tuned ones, and served models' replies."""
    if context.invoked_subcommand:
        return
    entries = _entries()
    if as_json:
        print_json(entries)
        return
    if entries:
        rows = ([Path(e["path"]).name, _content(e), f"{e['bytes'] / 1e6:,.1f}", e["written"]] for e in entries)
        print_table(["Model", "Items", "MB", "Last written"], rows)
    click.echo(f"{_total(entries)}.")


@cache.command()
@json_flag
def clear(as_json: bool) -> None:
    """Delete the cached features, weights and replies. Jobs make them again, and no run needs them."""
    entries = _entries()
    for entry in entries:
        shutil.rmtree(entry["path"])
    if as_json:
        print_json(entries)
    else:
        click.echo(f"Deleted {_total(entries)}.")
