import shutil
import subprocess

import pytest

import mrg
from mrg.comparison.latex import PaperTable


def rows_of(text):
    return [line.removesuffix(r" \\").split(" & ") for line in text.splitlines() if line.endswith(r"\\")]


def test_the_columns_come_as_asked_with_the_best_in_bold_and_the_clearly_worse_marked(compared):
    header, oracle, lazy, hostile, constant = rows_of(
        PaperTable(["errors/total=Errors", "bleu-4"], "none").render(compared.results)
    )
    assert header == ["System", r"Errors~$\downarrow$", r"bleu-4~$\uparrow$"]
    assert oracle == ["oracle", r"\textbf{0.000}", r"\textbf{1.000}"] and lazy[2].endswith(r"$^{\dagger}$")
    assert r"a\textbar{}b\_c 50\% \& \{\{7{*}7\}\}" in hostile[0] and constant[0] == "One constant report"


def test_the_spread_of_seeds_stands_in_place_of_the_interval(compared):
    files = compared.files
    results = mrg.compare({"both": [files["oracle"], files["lazy"]], "lazy": files["lazy"]}, compared.data, quiet=True)
    _, both, lazy, _ = rows_of(PaperTable(["bleu-4"], "seeds").render(results))
    assert rf"$\pm$ {results['systems'][0]['spread']['bleu-4']['sd']:.3f}" in both[1]
    assert lazy[1] == f"{results['systems'][1]['scores']['bleu-4']['value']:.3f}"  # Two so unlike seeds prove nothing.


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_files_compile_as_they_are(compared, tmp_path):
    inputs = "".join((compared.out / name).read_text("utf-8") for name in ("table.tex", "results.tex"))
    paper = rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{inputs}\end{{document}}"
    (tmp_path / "paper.tex").write_text(paper, "utf-8")
    words = ["pdflatex", "-halt-on-error", "-no-shell-escape", "paper.tex"]
    done = subprocess.run(words, cwd=tmp_path, stdin=subprocess.DEVNULL, capture_output=True, errors="replace")
    assert done.returncode == 0 and (tmp_path / "paper.pdf").exists(), done.stdout[-1000:]
