"""Rendering a new plugin's files and sample data, and writing them without replacing any."""

from importlib.metadata import version
from io import BytesIO
from pathlib import Path
from random import Random

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from mrg.core.errors import MrgError
from mrg.core.registry.discovery import API_VERSION
from mrg.testing.phantom import drawing, wording
from mrg.testing.phantom.truth import patient_visits
from mrg.testing.scaffold.naming import SAMPLE, Names

_PATIENTS = 10
"""The number of patients in the sample: enough for a 7:1:2 split."""
_SIDE = 64


def sample_files() -> dict[str, bytes]:
    """Draw a few phantom studies, in the layout that the new dataset plugin reads."""
    files = {"SYNTHETIC": b"These studies were drawn by mrg's phantom. None is a patient's.\n"}
    words, noise = Random(0), np.random.default_rng(0)
    for patient in range(_PATIENTS):
        for visit in patient_visits(patient, seed=0)[:2]:
            folder, film = f"patients/{visit.patient}/{visit.day.isoformat()}", BytesIO()
            drawing.frontal(visit, noise)[0].resize((_SIDE, _SIDE)).save(film, "PNG")
            files[f"{folder}/frontal.png"] = film.getvalue()
            files[f"{folder}/report.txt"] = f"{wording.report(visit, words)}\n".encode()
    return files


_SUMMARIES = {
    "encoder": "A small convolutional network, trained from scratch.",
    "fusion": "Image patches, scaled and shifted by the indication.",
    "decoder": "A GRU that attends to each memory.",
    "interpreter": "A convolution along the report, and the strongest response to each topic.",
    "retriever": "The training studies whose reports have the words that the images predict.",
    "reranker": "The hypothesis whose words best fit those that the images predict.",
    "guard": "A warning for a draft that gives a measurement.",
    "deidentifier": "A hospital's own record numbers.",
    "splitter": "A report's sections, by three Finnish headings.",
    "protocol": "Lower case, without punctuation, and with every number alike.",
    "metric": "The F1 of the words that a draft shares with its reference.",
    "extractor": "Findings by keyword, each with its state, its side and its clause.",
    "labeler": "Findings by keyword, with simple negation.",
    "dataset": "A folder for each patient, with a folder for each study.",
}


def render(names: Names) -> dict[str, bytes]:
    """Render each file of the package, by its path from the root. A kind's own template comes before the common one."""
    source, kind = f"src/{names.package}", names.kind
    templates = {
        ".gitignore": "gitignore",
        "README.md": "README.md",
        "pyproject.toml": "pyproject.toml",
        f"{source}/__init__.py": "init.py",
        f"{source}/plugin.py": "plugin.py",
        f"{source}/recipes/{names.recipe}": "recipe.yaml",
        f"{source}/registry.yaml": "registry.yaml",
        f"tests/test_{names.package}.py": "test.py",
    }
    environment = Environment(
        loader=PackageLoader(__package__), undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True
    )
    facts = {key: getattr(names, key) for key in dir(names) if not key.startswith("_")}
    facts |= {"summary": _SUMMARIES[kind], "api": API_VERSION, "mrg_version": version("mrg-toolkit"), "sample": SAMPLE}
    files = {
        path: environment.select_template([f"{kind}/{name}.jinja", f"common/{name}.jinja"]).render(facts).encode()
        for path, name in templates.items()
    }
    if kind == "dataset":
        files |= {f"{SAMPLE}/{path}": content for path, content in sample_files().items()}
    return files


def write_package(names: Names, out: Path) -> list[str]:
    """Make `out` the root of a new package. Returns the paths of its files from there."""
    if out.exists() and not out.is_dir():
        raise MrgError(f"{out} is a file. Give --out a new or empty folder.")
    if out.exists() and (first := min(out.iterdir(), default=None)):
        raise MrgError(f"{out} is not empty: it holds {first.name}. Give --out a new or empty folder.")
    files = render(names)
    for path, content in files.items():
        try:
            (out / path).parent.mkdir(parents=True, exist_ok=True)
            with (out / path).open("xb") as file:
                file.write(content)
        except OSError as error:
            raise MrgError(f"Cannot write {out / path}: {error.strerror or error}.") from error
    return list(files)
