"""An environment with a stand-in for RadEval's GREEN, which gives the share of words that two texts have in common."""

import venv

from mrg.plugins.metrics.radeval.environment import VERSION

_GREEN = """
import os, pathlib, sys

def value(reference, report):
    with pathlib.Path(sys.prefix, "pairs").open("a") as log:
        print(ascii((report, reference)), file=log)
    print("last words", flush=True)
    if report == "raise":
        raise OSError("no weights")
    if report == "die":
        os._exit(1)
    given, wanted = set(report.split()), set(reference.split())
    return None if report == "none" else len(given & wanted) / len(given | wanted)

def GREEN(name, cpu):
    with pathlib.Path(sys.prefix, "starts").open("a") as log:
        print(os.environ.get("CUDA_VISIBLE_DEVICES"), os.environ.get("RANK"), file=log)
    return lambda refs, hyps: (None, None, list(map(value, refs, hyps)), None)
"""


def make_environment(folder):
    venv.create(folder, symlinks=True)
    packages = next(folder.rglob("site-packages"))
    files = {
        "radeval/metrics/green_score/green.py": _GREEN,
        "torch/__init__.py": "class cuda:\n    is_available = lambda: True",
        f"radeval-{VERSION}.dist-info/METADATA": f"Name: radeval\nVersion: {VERSION}\n",
    }
    for name, text in files.items():
        (packages / name).parent.mkdir(parents=True)
        (packages / name).write_text(text)
    return folder
