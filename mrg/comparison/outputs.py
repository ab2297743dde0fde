"""The files of a comparison."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from mrg.comparison import latex, tables
from mrg.comparison.comparing import Comparison
from mrg.comparison.finding_tables import errors_by_finding, errors_by_kind
from mrg.comparison.ranking import Results, verdicts
from mrg.comparison.ratings import write_sheet
from mrg.comparison.tables import SYNTHETIC, as_markdown, notes, subsets
from mrg.core.errors import MrgError
from mrg.core.files import refuse_existing, write_json, write_text
from mrg.core.io.tables import write_table
from mrg.core.messages import setting
from mrg.core.runs.folder import RunFolder
from mrg.scoring.sources import is_same_file

RESULT_FILES = (
    "results.json",
    "results.csv",
    "differences.csv",
    "results.md",
    "results.tex",
    "table.tex",
    "index.html",
    "failures.json",
)
RATING_FILES = ("rating-summary.json", "rating-summary.md", "rating-summary.tex")
_MOST_FINDINGS = 10
"""So many of the worst are in the documents. The page and `results.json` have all."""
_IDENTITY = ("split", "protocol", "target", "fingerprint", "synthetic")


def check_out(out: Path, overwrite: bool, inputs: Iterable[object], names: Sequence[str] = RESULT_FILES) -> None:
    """Refuse a folder that has one of the files to write, unless `overwrite`. One of the `inputs` is never replaced."""
    remedy = " Give " + setting("out") + " another folder for the results."
    if out.is_file() or RunFolder(out).record.exists():
        raise MrgError(f"{out} is a {'file' if out.is_file() else 'run'}." + remedy)
    if read := [out / name for source in inputs for name in names if is_same_file(source, out / name)]:
        raise MrgError(f"{read[0]} is an input, which the results would replace." + remedy)
    refuse_existing([out / name for name in names], overwrite)


def score_rows(results: Results) -> Iterator[dict[str, Any]]:
    """Yield the rows of `results.csv`."""
    for system in results["systems"]:
        kinds = {"all": system["scores"], **{name: system[name] for name in subsets(results)}, **system["controls"]}
        kinds |= {f"swapped {swap}": entry["scores"] for swap, entry in system["swapped"].items()}
        for kind, scores in kinds.items():
            for key, score in (scores or {}).items():
                spread = system["spread"].get(key, {}) if kind == "all" else {}
                seeds = {"seeds": len(system["paths"]), "seed_sd": spread.get("sd")}
                yield {"system": system["name"], "kind": kind, "score": key, **score, **seeds}
    for entry in results["failed"]:
        yield {"system": entry["name"], "kind": f"failed with seed {entry['seed']}"}


def _write_csv(path: Path, columns: Sequence[str], rows: Sequence[Mapping[str, Any]], results: Results) -> None:
    def cell(value: object) -> object:
        # A negative number with an exponent would be taken for a formula, and quoted.
        return f"{value:.6f}" if isinstance(value, float) and value < 0 else value

    everywhere = {key: results[key] for key in _IDENTITY}
    write_table(path, [*columns, *_IDENTITY], ({k: cell(v) for k, v in row.items()} | everywhere for row in rows))


def final_results(comparison: Comparison, failed: Sequence[Mapping[str, Any]] = ()) -> dict[str, Any]:
    """Return the content of `results.json`, as it is without a rating sheet."""
    results: dict[str, Any] = comparison.results | {"failed": list(failed), "rating_sheet": None}
    return results | {"verdicts": verdicts(results, comparison.warnings)}


def write_results(out: Path, comparison: Comparison, failed: Sequence[Mapping[str, Any]], rate: int) -> dict[str, Any]:
    """Write the results in every format, and return those of `results.json`. `rate` studies go on the rating sheet."""
    from mrg.comparison.page import render  # `mrg score` needs no templates.

    comparison = comparison.redacted()
    results = final_results(comparison, failed)
    if rate:
        sheet = write_sheet(out, comparison.studies, comparison.drafts, rate, results["synthetic"])
        results["rating_sheet"] = sheet.relative_to(out).as_posix()
    write_json(out / "results.json", results)
    if comparison.failures:  # They are apart, so that the results name no study.
        write_json(out / "failures.json", comparison.failures)
    else:
        (out / "failures.json").unlink(missing_ok=True)

    columns = ["system", "kind", "score", "value", "low", "high", "seeds", "seed_sd"]
    _write_csv(out / "results.csv", columns, list(score_rows(results)), results)
    columns = ["subset", "score", "first", "second", "value", "low", "high", "p", "p_holm", "seeds_overlap"]
    _write_csv(out / "differences.csv", columns, results["differences"], results)

    makers = (tables.ranking, tables.selection, tables.every_score, tables.imported, tables.differences)
    shown = [*(make(results) for make in makers), *tables.subset_tables(results), tables.swaps(results)]
    shown += [errors_by_kind(results), errors_by_finding(results, _MOST_FINDINGS)]
    shown = [table for table in (*shown, tables.cost(results)) if table.rows]
    prose = [table for make in (tables.verdict_table, tables.failures) if (table := make(results)).rows]
    write_text(out / "results.md", as_markdown(notes(results), [shown[0], *prose, *shown[1:]]))
    write_text(out / "table.tex", latex.document([paper := comparison.table.render(results)]))
    write_text(
        out / "results.tex", latex.document([paper, *(latex.as_float(table, notes(results)) for table in shown)])
    )
    write_text(out / "index.html", render(results, comparison))
    return results


def write_ratings(out: Path, summary: Results) -> None:
    """Write the summary of filled-in rating sheets in every format."""
    said, shown = [SYNTHETIC] * summary["synthetic"], [tables.ratings(summary)]
    as_json, markdown, tex = (out / name for name in RATING_FILES)
    write_json(as_json, summary)
    write_text(markdown, as_markdown(said, shown))
    write_text(tex, latex.document([latex.as_float(table, said) for table in shown]))
