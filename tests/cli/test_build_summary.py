from mrg.cli.build_summary import print_summary
from mrg.core.files import write_jsonl
from mrg.core.runs.folder import RunFolder

METRICS = {"split": "test", "studies": 2, "scores": {}, "warnings": ["Too few."]}
COPY = {"study_id": "a", "report": "Another patient's words.", "findings": [{"state": "present"}]}
COPY["warnings"] = {"copied": "It repeats a training report."}


def printed(tmp_path, capsys, drafts, **more):
    write_jsonl((folder := RunFolder(tmp_path)).predictions, drafts)
    print_summary(folder, METRICS | more, synthetic=False, overfit=False)
    return capsys.readouterr().out


def test_a_copied_draft_is_never_shown(tmp_path, capsys):
    shown = printed(tmp_path, capsys, [COPY, {"study_id": "b", "report": "Its own words."}])
    assert "The draft for b:\nIts own words." in shown and COPY["report"] not in shown
    shown = printed(tmp_path, capsys, [COPY])
    assert "No draft is shown" in shown and COPY["report"] not in shown


def test_a_long_draft_is_cut_to_three_lines_of_the_screen(tmp_path, capsys):
    lines = [
        line
        for line in printed(tmp_path, capsys, [{"study_id": "b", "report": "肺" * 500}]).split("\n")
        if "肺" in line
    ]
    assert [line.count("肺") for line in lines] == [49] * 3 and lines[-1].endswith("…")


def test_a_section_s_own_warnings_are_printed_too(tmp_path, capsys):
    sections = {"impression": {"warnings": ["Too few.", "Collapsed."]}}
    shown = printed(tmp_path, capsys, [COPY], sections=sections)
    assert shown.startswith("Warning: Too few.\nWarning, for the impression alone: Collapsed.\n\n")


def test_the_cohort_is_named(tmp_path, capsys):
    assert "\nCohort: Open-I, R2Gen's cohort\n" in printed(tmp_path, capsys, [COPY], cohort="Open-I, R2Gen's cohort")
    assert "Cohort" not in printed(tmp_path, capsys, [COPY], cohort="")
