"""`mrg compare`."""

import click


@click.command()
def compare() -> None:
    """Compare runs and predictions on the same studies."""
    raise click.ClickException("Not available yet.")
