"""`mrg label`."""

import click


@click.command()
def label() -> None:
    """Label the reports of a data set."""
    raise NotImplementedError
