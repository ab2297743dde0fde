"""Time `mrg data import` on invented MIMIC-CXR layouts of growing size, with its peak memory (Linux and macOS).

    python benchmarks/import_scale.py                    # up to MIMIC-CXR's 228,000 studies
    python benchmarks/import_scale.py --sizes 2000 8000

The layout has the three tables and a report file for each study, but no images: importing must not open them.
"""

import argparse
import csv
import gzip
import os
import random
import subprocess
import sys
import tempfile
import textwrap
import time
from contextlib import ExitStack
from pathlib import Path

from mrg.plugins.datasets.mimic_tables import FINDINGS

_WORDS = "the no left right mild stable lung heart pleural effusion opacity is seen size normal lobe tube".split()  # noqa: SIM905
_COLUMNS = {
    "metadata": "dicom_id,subject_id,study_id,PerformedProcedureStepDescription,ViewPosition,Rows,Columns,StudyDate,"
    "StudyTime,ProcedureCodeSequence_CodeMeaning,ViewCodeSequence_CodeMeaning,"
    "PatientOrientationCodeSequence_CodeMeaning",
    "split": "dicom_id,study_id,subject_id,split",
    "chexpert": ",".join(["subject_id", "study_id", *FINDINGS]),
}
_IMPORT = "from mrg.cli import main; main()"


def _report(rng: random.Random) -> str:
    lengths = {"EXAMINATION": 4, "INDICATION": 14, "COMPARISON": 3, "FINDINGS": 60, "IMPRESSION": 18}
    sections = (f"{header}:  {' '.join(rng.choices(_WORDS, k=words))}." for header, words in lengths.items())
    wrapped = (textwrap.fill(text, 79, initial_indent=" ", subsequent_indent=" ") for text in sections)
    return f"{'FINAL REPORT':>45}\n" + "\n \n".join(wrapped) + "\n"


def write_layout(root: Path, studies: int) -> None:
    """As in the real release: 3.5 studies a patient, and 1.65 images a study."""
    rng = random.Random(0)
    with ExitStack() as stack:
        tables = {
            kind: stack.enter_context(gzip.open(root / f"mimic-cxr-2.0.0-{kind}.csv.gz", "wt", compresslevel=1))
            for kind in _COLUMNS
        }
        for kind, columns in _COLUMNS.items():
            print(columns, file=tables[kind])
        for number in range(studies):
            person = int(number / 3.5)
            patient, study = 10_000_000 + person % 10 * 1_000_000 + person, 50_000_000 + number
            split = {0: "test", 1: "validate"}.get(person % 100, "train")
            day = f"{rng.randrange(2110, 2200)}{rng.randrange(1, 13):02}{rng.randrange(1, 29):02}"
            clock = rng.randrange(24) * 10000 + rng.randrange(60) * 100 + rng.randrange(60) + 0.875
            for view in ("PA", "LATERAL") if rng.random() < 0.65 else ("AP",):
                image = "-".join(f"{rng.getrandbits(32):08x}" for _ in range(5))
                row = f"{image},{patient},{study},CHEST,{view},3056,2544,{day},{clock},CHEST (PA AND LAT),{view},Erect"
                print(row, file=tables["metadata"])
                print(image, study, patient, split, sep=",", file=tables["split"])
            labels = rng.choices(["", "1.0", "0.0", "-1.0"], weights=[80, 12, 5, 3], k=len(FINDINGS))
            print(patient, study, *labels, sep=",", file=tables["chexpert"])
            folder = root / f"files/p{str(patient)[:2]}/p{patient}"
            folder.mkdir(parents=True, exist_ok=True)
            (folder / f"s{study}.txt").write_text(_report(rng), encoding="ascii")


def time_import(root: Path, studies: int) -> tuple[float, float, float]:
    """Seconds, processor seconds and peak megabytes of the whole command, in a process of its own."""
    out, log = root / "studies.csv", root / "log.txt"
    began = time.perf_counter()
    with log.open("w") as file:
        command = [sys.executable, "-c", _IMPORT, "data", "import", str(root), "--out", str(out)]
        child = subprocess.Popen(command, stdout=file, stderr=file)
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
    seconds = time.perf_counter() - began
    if child.returncode:
        sys.exit(f"The import failed:\n{log.read_text()}")
    with out.open(encoding="utf-8-sig", newline="") as file:
        if (written := sum(1 for _ in csv.DictReader(file))) != studies:
            sys.exit(f"The import wrote {written} of {studies} studies.")
    return seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sizes", type=int, nargs="+", default=[14_250, 57_000, 228_000], help="numbers of studies")
    print_row = "{:>8}  {:>8}  {:>11}  {:>8}  {:>12}".format
    sizes = parser.parse_args().sizes
    print(print_row("studies", "seconds", "CPU seconds", "peak MB", "ms per study"))
    for studies in sizes:
        with tempfile.TemporaryDirectory(prefix="mrg-import-scale-") as folder:
            write_layout(Path(folder), studies)
            seconds, cpu, peak = time_import(Path(folder), studies)
        row = (f"{seconds:.1f}", f"{cpu:.1f}", f"{peak:.0f}", f"{1000 * seconds / studies:.2f}")
        print(print_row(studies, *row), flush=True)


if __name__ == "__main__":
    main()
