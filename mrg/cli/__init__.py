"""The `mrg` command. Each subcommand is a thin call into the core, imported when it runs so that help is quick."""

import errno
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from mrg.cli import (
    bench,
    build,
    cache,
    compare,
    data,
    evaluate,
    findings,
    generate,
    label,
    registry,
    reviews,
    score,
    serve,
    share,
    tune,
)
from mrg.cli.completion import add_completion
from mrg.core.contracts.reading import ReadingWarning, notice_kind
from mrg.core.errors import MrgError
from mrg.core.garbage_collection import few_full_collections


def _remember_debug(context: click.Context, _parameter: click.Parameter, value: bool) -> None:
    context.meta["debug"] = value or context.meta.get("debug", False)


def _add_debug(command: click.Command) -> None:
    """Accept `--debug` anywhere on the line."""
    click.option(
        "--debug", is_flag=True, expose_value=False, callback=_remember_debug, help="Show a traceback on failure."
    )(command)
    for subcommand in getattr(command, "commands", {}).values():
        _add_debug(subcommand)


@contextmanager
def _plain_warnings() -> Iterator[None]:
    """Show each kind of Python warning once, as a line without its place in the code.

    pydicom's are dropped. They are about conformance, and quote the values of tags, which may name the patient.
    """
    shown: set[str] = set()

    def show(message: Warning | str, *_place: Any, **_stream: Any) -> None:
        kind = notice_kind(message.args[0]) if isinstance(message, ReadingWarning) else str(message)
        if kind not in shown:
            shown.add(kind)
            click.echo(f"Warning: {message}", err=True)

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module=r"pydicom\b")
        warnings.showwarning = show
        yield


def _message(error: Exception) -> str:
    if not isinstance(error, MrgError | OSError):
        return f"Unexpected {type(error).__name__}: {error}\nRun again with --debug to see where."
    if not (isinstance(error, OSError) and error.strerror):
        return str(error)
    where = f"{error.filename}: " if error.filename else ""
    return f"{where}{error.strerror}." + " Free some space, and repeat the command." * (error.errno == errno.ENOSPC)


class _Commands(click.Group):
    """The top-level group, which turns an exception into a message."""

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """Run as the process's main program, sparing the garbage collector its passes over all of torch's objects."""
        with few_full_collections():
            return super().__call__(*args, **kwargs)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta["mrg.command"] = list(args)  # For `mrg.core.provenance`, which help need not import.
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with _plain_warnings():
                return super().invoke(ctx)
        except (click.ClickException, click.Abort, click.exceptions.Exit, BrokenPipeError):
            raise
        except Exception as error:
            if ctx.meta.get("debug"):
                raise
            raise click.ClickException(_message(error)) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="mrg-toolkit", prog_name="mrg")
def main() -> None:
    """Draft radiology reports from images. Drafts are for a radiologist to review, and for research use."""


for _command in (
    build.build,
    generate.generate,
    serve.serve,
    reviews.reviews,
    share.share,
    score.score,
    evaluate.evaluate,
    compare.compare,
    bench.bench,
    tune.tune,
    findings.findings,
    label.label,
    data.data,
    cache.cache,
    registry.plugins,
    registry.recipes,
    registry.schema,
):
    main.add_command(_command)
_add_debug(main)
add_completion(main)
