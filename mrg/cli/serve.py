"""`mrg serve`."""

import os
from contextlib import suppress
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import click

from mrg.cli.common import device_option, hide_similar_flag, min_confidence_option, pacs_option
from mrg.cli.results import SYNTHETIC
from mrg.core.errors import MrgError, install_extra


@click.command()
@click.argument("run", type=Path)
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes a free one.")
@click.option(
    "--allow-host", "names", multiple=True, metavar="NAME", help="Another name for the server, such as a proxy's."
)
@click.option(
    "--token-file",
    type=Path,
    metavar="FILE",
    help="Require this file's token. Default: MRG_TOKEN, or else a new token, which is printed in the link.",
)
@click.option(
    "--max-upload-mb", type=click.IntRange(1), default=100, show_default=True, help="The limit for one request."
)
@pacs_option
@click.option(
    "--review-log", type=Path, metavar="FOLDER", help="Keep each exported study, with its images, for `mrg reviews`."
)
@min_confidence_option
@hide_similar_flag
@device_option
def serve(
    run: Path,
    host: str,
    port: int,
    names: tuple[str, ...],
    token_file: Path | None,
    max_upload_mb: int,
    pacs: str | None,
    review_log: Path | None,
    min_confidence: float,
    hide_similar: bool,
    device: str,
) -> None:
    """Serve a review page and a JSON API for RUN, a folder or hf://OWNER/NAME."""
    if not all(map(find_spec, ("fastapi", "uvicorn", "python_multipart"))):
        raise MrgError(f"The web server is not installed. {install_extra('serve')}")

    from mrg.core.io.text import read_text
    from mrg.pacs.settings import configured_pacs
    from mrg.server.settings import Settings

    token = read_text(token_file).strip() if token_file else os.environ.get("MRG_TOKEN")
    settings = Settings(
        host,
        port,
        names,
        hide_similar=hide_similar,
        upload_bytes=max_upload_mb * 10**6,
        pacs=configured_pacs(pacs),
        review_log=review_log,
    )
    if token is not None:
        settings = replace(settings, token=token)

    from mrg import load
    from mrg.server.running import address, listen, web_server

    # The port is taken first, as loading a model takes long.
    with listen(settings) as listener:
        predictor = load(run, device=device, min_confidence=min_confidence)._predictor
        server = web_server(predictor, settings)
        # The link ends its line, so that a terminal or a script takes no full stop for a part of the token.
        link = f"{address(listener)}/{'' if token else f'?token={settings.token}'}"
        click.echo(f"Serving {run}{', with the token that you gave' if token else ''}. Ctrl+C stops it. Open\n{link}")
        if predictor.synthetic:
            click.echo(SYNTHETIC, err=True)
        with suppress(KeyboardInterrupt):
            server.run([listener])
