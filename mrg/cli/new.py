"""`mrg plugins new`."""

import shlex
from pathlib import Path

import click

from mrg.cli.common import json_flag, print_json


@click.command()
@click.argument("kind")
@click.argument("name")
@click.option("--out", required=True, type=Path, metavar="DIR", help="The package's root: a new or empty folder.")
@json_flag
def new(kind: str, name: str, out: Path, as_json: bool) -> None:
    """Write an installable package with a small working plugin, a recipe and a test.

    KIND is encoder, fusion, decoder, interpreter, retriever, metric, labeler or dataset. Recipes will call the plugin
    NAME, and the package is mrg-NAME.
    """
    from mrg.testing.scaffold import choose_names, write_package

    names = choose_names(kind, name)
    files = write_package(names, out)
    if as_json:
        facts = {key: getattr(names, key) for key in ("kind", "name", "distribution", "package", "recipe")}
        print_json(facts | {"path": str(out), "files": files})
        return
    click.echo(f"Wrote {names.distribution} to {out}. The {kind} is in src/{names.package}/plugin.py. Next:\n")
    for command in (f"cd {shlex.quote(str(out))}", 'pip install -e ".[test]"', "pytest", names.build_command):
        click.echo(f"  {command}")
