"""Exporting to files."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path

from mrg.core.errors import MrgError
from mrg.core.files import replacing
from mrg.export.formats import FORMS, FormName, export
from mrg.export.handover import MARK, Handover
from mrg.export.sources import of_one_patient, read_source
from mrg.export.sr import study_images


def form_of(path: Path) -> FormName:
    fitting = [name for name, form in FORMS.items() if path.name.lower().endswith(form.suffix)]
    if not fitting:
        suffixes = ", ".join(form.suffix for form in FORMS.values())
        raise MrgError(f"Cannot export to {path}: the name must end in one of {suffixes}.")
    return max(fitting, key=lambda name: len(FORMS[name].suffix))


def _is_export(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return MARK.encode() in file.read(4096)


def check_exports(
    targets: Sequence[Path], images: Sequence[Path], priors: Sequence[tuple[Path, Path]], run: Path
) -> None:
    """Refuse what can be refused without a draft, as loading a model takes long. `priors` are images and reports."""
    forms = set(map(form_of, targets))
    inputs = [path for path in (*images, *chain(*priors)) if path.exists()]
    for target in filter(Path.exists, targets):
        if any(map(target.samefile, inputs)):
            raise MrgError(f"{target} is an input of this draft. Export to another file.")
        if target.resolve().is_relative_to(run.resolve()):
            raise MrgError(f"{target} is a file of the run. Export to another file.")
        # A shell turns `--export *.dcm` into an export over the first image, and a draft of the others.
        if not _is_export(target):
            raise MrgError(f"{target} exists, and is not an earlier export. Export to another file.")
    if forms & {"sr", "fhir"}:
        check = study_images if "sr" in forms else of_one_patient
        check([read_source(path) for path in images], [read_source(path) for path, _ in priors])


def write_exports(handover: Handover, targets: Sequence[Path]) -> None:
    """A refusal of one form leaves every file as it was."""
    for target, content in [(target, export(handover, form_of(target))) for target in targets]:
        with replacing(target) as scratch:
            scratch.write_bytes(content)
