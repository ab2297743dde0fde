"""Measure `mrg compare` on many systems and studies, and how quickly its page answers in Chromium.

    python benchmarks/comparison_page.py [--systems N] [--studies N] [--folder KEPT]
    python benchmarks/comparison_page.py --page index.html

The reports are invented, so the scores mean nothing. With `--page`, only that page is measured.
"""

import argparse
import csv
import os
import random
import shutil
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from itertools import cycle
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

FINDINGS = [
    "pleural effusion",
    "opacity",
    "atelectasis",
    "consolidation",
    "pulmonary edema",
    "pneumothorax",
    "nodule",
    "rib fracture",
    "pneumonia",
    "pleural thickening",
    "scarring",
    "mass",
    "emphysema",
    "granuloma",
]
WORDINGS = (
    "There is a {size} {side} {finding}{change}.",
    "A {size} {finding} is seen in the {side} {zone} zone{change}.",
    "Findings suggest {size} {side} {finding}, measuring about {number} mm{change}.",
)
CHANGES = ("", "", ", unchanged from the prior study", ", which has increased", ", improved in the interval")
PARTS = [
    "cardiac silhouette",
    "mediastinal contour",
    "trachea",
    "aortic arch",
    "upper abdomen",
    "thoracic spine",
    "right hilum",
    "left hilum",
    "pulmonary vasculature",
    "chest wall",
    "diaphragm",
    "shoulder girdle",
]
VERBS = ("is", "appears", "remains", "is again", "is otherwise", "is grossly")
NORMAL = ("normal", "unremarkable", "within normal limits", "stable in appearance", "normal for the patient's age")
REPEATS = 5
# Each action ends when the browser has drawn its result.
TIMED = """async action => {
  const choose = (id) => {
    const field = document.getElementById(id);
    field.selectedIndex = (field.selectedIndex + 1) % field.length;
    field.dispatchEvent(new Event("change", { bubbles: true }));
  };
  const type = (text) => {
    const field = document.getElementById("search");
    field.value = text;
    field.dispatchEvent(new Event("input", { bubbles: true }));
  };
  const click = (selector) => document.querySelector(selector).click();
  const began = performance.now();
  ({ choose, type, click })[action[0]](action[1]);
  while (document.body.ariaBusy === "true") await new Promise((done) => setTimeout(done));
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  return performance.now() - began;
}"""
ACTIONS = {
    "Choose a score": ("choose", "score"),
    "Choose a subgroup's ranking": ("choose", "subset"),
    "Sort the systems": ("click", "#tables thead th:nth-child(3) button"),
    "Sort the findings": ("click", ".heat thead th:nth-child(4) button"),
    "Choose system B": ("choose", "second"),
    "Next study": ("click", "#next"),
    "Search, with no match": ("type", "right lower zone, which has gone"),
    "Search, with many": ("type", "effusion"),
    "Show all systems, or stop (the first time unpacks them)": ("click", "#every"),
    "Search all systems, with no match": ("type", "right lower zone, which has gone"),
    "Search all systems, with many": ("type", "effusion"),
    "Filter by subgroup": ("choose", "group-0"),
    "Filter by finding": ("choose", "finding"),
}


def report(findings: Iterable[tuple[str, str]], rng: random.Random) -> str:
    """Invent a report of about 60 words that states these findings, each with its side."""
    sentences = [
        rng.choice(WORDINGS).format(
            finding=finding,
            side=side,
            size=rng.choice(["small", "small", "moderate", "large"]),
            zone=rng.choice(["upper", "middle", "lower"]),
            number=rng.randint(4, 60),
            change=rng.choice(CHANGES),
        )
        for finding, side in findings
    ]
    sentences += [f"The {part} {rng.choice(VERBS)} {rng.choice(NORMAL)}." for part in rng.sample(PARTS, 5)]
    return " ".join(rng.sample(sentences, len(sentences)))


def some_findings(most: int, rng: random.Random) -> list[tuple[str, str]]:
    names = rng.choices(FINDINGS, [1 / rank for rank in range(1, len(FINDINGS) + 1)], k=rng.randint(0, most))
    return [(name, rng.choice(["left", "right"])) for name in dict.fromkeys(names)]


def write_csv(path: Path, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([columns, *rows])
    return path


def write_inputs(folder: Path, systems: int, studies: int) -> list[str]:
    """Write the data and each system's drafts, nearly all distinct, and return the words of the command."""
    rng, train = random.Random(0), 1000
    folder.mkdir(parents=True, exist_ok=True)
    truths = [some_findings(4, rng) for _ in range(studies + train)]
    rows = [
        [f"s{n}", f"p{n // 2}", "test" if n < studies else "train", report(truth, rng), rng.choice("ABCD"), sex, 1]
        for n, (truth, sex) in enumerate(zip(truths, cycle("FFMM")))
    ]
    columns = ["study_id", "patient_id", "split", "report", "scanner", "sex", "synthetic"]
    data, files = write_csv(folder / "studies.csv", columns, rows), []
    for number in range(systems):
        recall = 0.3 + 0.6 * number / systems
        stated = ([f for f in truth if rng.random() < recall] + some_findings(1, rng) for truth in truths[:studies])
        drafts = [[f"s{n}", report(findings, rng)] for n, findings in enumerate(stated)]
        files.append(str(write_csv(folder / f"system-{number + 1:02}.csv", ["study_id", "report"], drafts)))
    options = ["--by", "scanner", "--by", "sex", "--out", str(folder / "out"), "--overwrite"]
    return ["compare", *files, "--data", str(data), *options]


def measure_command(words: Sequence[str]) -> None:
    began = time.monotonic()
    command = [sys.executable, "-c", "from mrg.cli import main; main()", *words]
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    if status:
        sys.exit("mrg compare failed.")
    seconds, cpu = time.monotonic() - began, usage.ru_utime + usage.ru_stime
    print(f"mrg compare: {seconds:.0f} s ({cpu:.0f} s of CPU), {usage.ru_maxrss / 1e6:.2f} GB at most", flush=True)


def measure_page(path: Path) -> None:
    def show(name: str, times: Sequence[float]) -> None:
        print(f"{name}: {median(times):.0f} ms (the slowest of {len(times)}: {max(times):.0f})", flush=True)

    print(f"The page: {path.stat().st_size / 1e6:.1f} MB")
    with sync_playwright() as playwright:
        browser, opening = playwright.chromium.launch(executable_path=shutil.which("chromium")), []
        page = browser.new_page()
        for _ in range(REPEATS):
            page.goto("about:blank")
            began = time.monotonic()
            page.goto(path.resolve().as_uri())
            page.wait_for_function("() => document.body.ariaBusy === 'false'")
            opening.append(1000 * (time.monotonic() - began))
        show("Open, until a study is shown", opening)
        for name, action in ACTIONS.items():
            show(name, [page.evaluate(TIMED, action) for _ in range(REPEATS)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--systems", type=int, default=20)
    parser.add_argument("--studies", type=int, default=6000)
    parser.add_argument("--folder", type=Path, help="keep the inputs and the results here")
    parser.add_argument("--page", type=Path, help="measure this page of an earlier call, and nothing else")
    arguments = parser.parse_args()
    if arguments.page:
        return measure_page(arguments.page)
    print(f"SYNTHETIC: {arguments.systems} systems, {arguments.studies:,} studies", flush=True)
    with nullcontext(arguments.folder) if arguments.folder else TemporaryDirectory() as folder:
        measure_command(write_inputs(Path(folder), arguments.systems, arguments.studies))
        measure_page(Path(folder, "out", "index.html"))


if __name__ == "__main__":
    main()
