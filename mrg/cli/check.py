"""`mrg plugins check`."""

from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from mrg.cli.common import json_flag, print_json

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


@click.command()
@click.argument("name")
@click.option("--kind", help="Which of several plugins with this name, such as decoder. By default, all.")
@click.option("--set", "changes", multiple=True, metavar="OPTION=VALUE", help="An option to make the plugin with.")
@click.option("--data", type=click.Path(exists=True, path_type=Path), help="A sample of a dataset plugin's layout.")
@json_flag
@click.pass_context
def check(
    context: click.Context, name: str, kind: Any, changes: tuple[str, ...], data: Path | None, as_json: bool
) -> None:
    """Check that a plugin behaves as its contract says."""
    from mrg.core.errors import MrgError, suggest
    from mrg.core.recipes.layers import parse_overrides
    from mrg.core.registry.discovery import KINDS, installed
    from mrg.testing.conformance.outcomes import outcomes, verdict

    if kind not in (None, *KINDS):
        raise click.BadParameter(f"'{kind}' is not a kind of plugin. {suggest(kind, KINDS)}", param_hint="--kind")
    plugins, options = installed().matching(kind, name), parse_overrides(changes)
    if data and all(plugin.kind != "dataset" for plugin in plugins):
        raise click.UsageError(f"--data is for dataset plugins. '{name}' is tried on made-up studies.")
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
