"""Shell completion of paths, recipes and plugins. Click completes commands, flags and choices by itself.

It runs on every press of Tab, so it reads manifests and imports no plugin.
"""

import glob
from collections.abc import Callable
from pathlib import Path

import click
from click.shell_completion import CompletionItem

_Completer = Callable[[click.Context, str], list[CompletionItem]]


def _files(_context: click.Context, incomplete: str) -> list[CompletionItem]:
    return [CompletionItem(incomplete, type="file")]


def _recipes(context: click.Context, incomplete: str) -> list[CompletionItem]:
    from mrg.core.recipes.catalog import shipped

    names = [recipe.name for recipe in shipped() if recipe.name.startswith(incomplete)]
    if not names:
        return _files(context, incomplete)
    # Bash offers either our words or its own files, never both, so files that compete with a name are listed here.
    for path in sorted(Path().glob(f"{glob.escape(incomplete)}*")):
        if path.name.startswith("."):
            continue
        if path.is_dir():
            names.append(f"{path.as_posix()}/")
        elif path.suffix in (".yaml", ".yml"):
            names.append(path.as_posix())
    return [CompletionItem(name) for name in dict.fromkeys(names)]


def _plugins(_context: click.Context, incomplete: str) -> list[CompletionItem]:
    from mrg.core.registry.discovery import installed

    names = {plugin.name for plugin in installed().plugins if plugin.name.startswith(incomplete)}
    return [CompletionItem(name) for name in sorted(names)]


def _takes_paths(kind: click.ParamType) -> bool:
    """Tell whether a parameter has `type=Path`, alone or in a tuple. Click completes only its own `click.Path`."""
    if isinstance(kind, click.Tuple):
        return any(isinstance(member, click.Path) or _takes_paths(member) for member in kind.types)
    return isinstance(kind, click.types.FuncParamType) and kind.func is Path


def _completer(route: tuple[str, ...], parameter: click.Parameter) -> _Completer | None:
    if parameter.name in ("recipe", "recipes"):
        return _recipes
    if route in (("plugins", "show"), ("plugins", "check")) and isinstance(parameter, click.Argument):
        return _plugins
    return _files if _takes_paths(parameter.type) else None


def add_completion(command: click.Command, route: tuple[str, ...] = ()) -> None:
    """Complete the parameters of `command` and of all below it. `route` is its names after `mrg`."""
    for parameter in command.params:
        if completer := _completer(route, parameter):
            parameter.shell_complete = completer  # type: ignore[method-assign, assignment]
    for name, subcommand in getattr(command, "commands", {}).items():
        add_completion(subcommand, (*route, name))
