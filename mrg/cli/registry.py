"""`mrg plugins`, `mrg recipes` and `mrg schema`: the commands about what is installed."""

import inspect
import json
import shlex
import sys
from collections import Counter
from contextlib import redirect_stdout
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from mrg.cli.common import json_flag, overwrite_flag, print_json, print_table, print_warnings
from mrg.core.errors import MrgError, suggest


@click.group(invoke_without_command=True)
@json_flag
@click.pass_context
def plugins(context: click.Context, as_json: bool) -> None:
    """List the installed plugins."""
    from mrg.core.recipes.catalog import clashes
    from mrg.core.registry.discovery import KINDS, installed

    if context.invoked_subcommand:
        return
    print_warnings([*installed().problems, *installed().clashes(), *clashes()])
    found = [plugin for kind in KINDS for plugin in installed().of_kind(kind)]
    if as_json:
        print_json([asdict(plugin) for plugin in found])
    else:
        print_table(["Kind", "Name", "From", "Summary"], ([p.kind, p.name, p.distribution, p.summary] for p in found))


def _describe(plugin: Any) -> dict[str, Any]:
    from pydantic_core import to_jsonable_python

    from mrg.core.registry.options import options_of

    cls = plugin.load()
    options = [
        {"name": o.name, "type": o.type, "required": o.required, "default": to_jsonable_python(o.default, fallback=str)}
        for o in options_of(cls).values()
    ]
    wiring = {key: getattr(cls, key) for key in ("reads", "gives", "losses") if getattr(cls, key, None)}
    return asdict(plugin) | {"description": inspect.getdoc(cls) or "", "options": options} | wiring


@plugins.command()
@click.argument("name")
@click.option("--kind", help="Which of several plugins with this name, such as decoder.")
@json_flag
def show(name: str, kind: Any, as_json: bool) -> None:
    """Show a plugin's options, with their types and defaults."""
    from mrg.core.registry.discovery import installed

    found, broken = [], []
    for plugin in installed().matching(kind, name):
        try:
            found.append(_describe(plugin))
        except MrgError as error:
            broken.append(error)
    if not found:
        print_warnings(broken[1:])
        raise broken[0]
    print_warnings(broken)
    if as_json:
        if len(found) > 1:
            choices = ", ".join(f"the {each['kind']} of {each['distribution']}" for each in found)
            raise click.UsageError(f"'{name}' could be {choices}. Add --kind, or say DISTRIBUTION:NAME.")
        print_json(found[0])
        return
    for each in found:
        click.echo(f"{each['name']}: {each['kind']}, from {each['distribution']} {each['version']}\n")
        click.echo(f"{each['description']}\n")
        if "reads" in each:
            click.echo(f"Reads: {', '.join(f'{slot} (by default {name})' for slot, name in each['reads'].items())}")
        for key in ("gives", "losses"):
            if key in each:
                click.echo(f"{key.capitalize()}: {', '.join(each[key])}")
        rows = [
            [o["name"], o["type"], "(required)" if o["required"] else json.dumps(o["default"])] for o in each["options"]
        ]
        if rows:
            print_table(["Option", "Type", "Default"], rows)


@click.command()
@json_flag
def recipes(as_json: bool) -> None:
    """List the shipped recipes."""
    from mrg.core.recipes.catalog import clashes, shipped
    from mrg.core.registry.discovery import installed

    print_warnings([*installed().problems, *clashes()])
    found = shipped()
    if as_json:
        keys = ("name", "distribution", "summary", "path")
        print_json([{key: str(getattr(recipe, key)) for key in keys} for recipe in found])
    else:
        print_table(["Name", "From", "Summary"], ([r.name, r.distribution, r.summary] for r in found))


@plugins.command()
@click.argument("kind")
@click.argument("name")
@click.option("--out", required=True, type=Path, metavar="DIR", help="The package's root: a new or empty folder.")
@json_flag
def new(kind: str, name: str, out: Path, as_json: bool) -> None:
    """Write an installable package with a small working plugin, a recipe and a test.

    KIND is encoder, fusion, decoder, interpreter, retriever, reranker, guard, metric, protocol, extractor, labeler,
    dataset, deidentifier or splitter. Recipes will call the plugin NAME, and the package is mrg-NAME.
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


_VERDICTS = {"passed": "Passed", "failed": "Failed", "incomplete": "Not fully checked"}
_REFUSALS = {
    "failed": "Faults were found in {}. --debug shows the traceback of the first.",
    "incomplete": "The checks of {} are incomplete. Give what they ask for.",
}


def _print(outcome: Any, earlier: list[Any]) -> None:
    message = outcome.message
    # A plugin that cannot be made fails every check in the same long words.
    if outcome.result in ("failed", "incomplete"):
        message = next((f"As {each.check}." for each in earlier if each.message == message), message)
    click.echo(f"  {outcome.check:<15}{outcome.result:<12}{message}".rstrip())


@plugins.command()
@click.argument("name")
@click.option("--kind", help="Which of several plugins with this name, such as decoder. By default, all.")
@click.option("--set", "changes", multiple=True, metavar="OPTION=VALUE", help="An option to make the plugin with.")
@click.option(
    "--data",
    type=click.Path(exists=True, path_type=Path),
    help="A sample of a dataset plugin's layout, or a table of reports for an extractor.",
)
@json_flag
@click.pass_context
def check(
    context: click.Context, name: str, kind: Any, changes: tuple[str, ...], data: Path | None, as_json: bool
) -> None:
    """Check that a plugin behaves as its contract says."""
    from mrg.core.recipes.layers import parse_overrides
    from mrg.core.registry.discovery import KINDS, installed
    from mrg.testing.conformance.cases import outcomes, verdict

    if kind not in (None, *KINDS):
        raise click.BadParameter(f"'{kind}' is not a kind of plugin. {suggest(kind, KINDS)}", param_hint="--kind")
    plugins, options = installed().matching(kind, name), parse_overrides(changes)
    if data and all(plugin.kind not in ("dataset", "extractor") for plugin in plugins):
        raise click.UsageError(f"--data is for dataset plugins and extractors. '{name}' is tried on made-up studies.")
    results: list[dict[str, Any]] = []
    for plugin in plugins:
        if not as_json:
            click.echo(f"{plugin.name}: {plugin.kind}, from {plugin.distribution} {plugin.version}")
        found: list[Any] = []
        for outcome in outcomes(plugin, options, data, debug=context.meta.get("debug", False)):
            if not as_json:
                _print(outcome, found)  # At once, since a large model takes minutes.
            found.append(outcome)
        identity = {"name": plugin.name, "kind": plugin.kind, "distribution": plugin.distribution}
        results.append(identity | {"result": verdict(found), "checks": [asdict(each) for each in found]})
        if not as_json:
            counts = ", ".join(f"{n} {result}" for result, n in Counter(each.result for each in found).items())
            click.echo(f"{_VERDICTS[verdict(found)]}: {counts}.")
    if as_json:
        print_json(results)
    refusals = [
        text.format(" and ".join(names))
        for result, text in _REFUSALS.items()
        if (names := [f"the {each['kind']} '{each['name']}'" for each in results if each["result"] == result])
    ]
    if refusals:
        raise MrgError(" ".join(refusals))


@click.command()
@click.option(
    "--out", type=click.Path(dir_okay=False, path_type=Path), metavar="FILE", help="Write it here, not to the output."
)
@click.option("--json", is_flag=True, expose_value=False, hidden=True)  # Every command with results takes it.
@overwrite_flag
def schema(out: Path | None, overwrite: bool) -> None:
    """Print a JSON Schema of recipes with the installed plugins, for completion in editors."""
    from mrg.cli.recipe_schema import recipe_schema
    from mrg.core.files import refuse_existing, write_json
    from mrg.core.registry.discovery import installed

    refuse_existing([out], overwrite)
    problems = list(installed().problems)
    with redirect_stdout(sys.stderr):  # A plugin may print when it is imported.
        result = recipe_schema(installed(), problems.append)
    print_warnings(problems)
    if out is None:
        print_json(result)
    else:
        write_json(out, result, private=False)
        click.echo(f"Wrote {out}.", err=True)
