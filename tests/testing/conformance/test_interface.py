"""The function and the command, as an author meets them."""

import json
import subprocess
import sys
from unittest import SkipTest

import pytest
import torch
from click.testing import CliRunner

from mrg.cli import main
from mrg.sdk import MrgError, conformance_cases
from tests.testing.conformance import faulty, sound


class Scaled(sound.Metric):
    def __init__(self, *, factor: float):
        self.factor = factor

    def overlap(self, given, wanted):
        return self.factor * super().overlap(given, wanted)


def check(*words):
    return CliRunner().invoke(main, ["plugins", "check", *map(str, words)])


def case(kind, name, options=None):
    return next(each for each in conformance_cases(kind, "tried", options) if str(each) == name)


def test_listing_imports_neither_pytest_nor_torch_nor_the_plugin():
    code = (
        "import sys; from mrg.sdk import conformance_cases; print(*conformance_cases('decoder', 'lstm'));"
        "assert not {'pytest', 'torch', 'mrg.plugins'} & set(sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.returncode == 0 and "causal" in done.stdout.split(), done.stderr


def test_an_unknown_kind_is_refused():
    with pytest.raises(MrgError, match="Did you mean 'decoder'"):
        conformance_cases("decoders", "lstm")
    assert "Did you mean 'decoder'" in check("lstm", "--kind", "decoders").stderr


def test_a_case_that_cannot_run_gives_its_reason(register, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    register("decoder", sound.Decoder)
    for name, reason in (("cuda", "no GPU"), ("shown", "nothing to show")):
        with pytest.raises(SkipTest, match=reason):
            case("decoder", name)()
    result = check("tried")
    assert result.exit_code == 0 and "There is no GPU" in result.stdout


def test_a_case_leaves_the_caller_s_random_numbers_alone(register):
    register("decoder", sound.Decoder)
    before = torch.get_rng_state()
    case("decoder", "gradients")()
    assert torch.equal(torch.get_rng_state(), before)


def test_a_slot_that_another_component_fills_needs_reads(register):
    register("fusion", type("Later", (sound.Fusion,), {"reads": {"text": "delta.text"}}))
    with pytest.raises(AssertionError, match=r"no memory called 'delta\.text'. Set 'reads'"):
        case("fusion", "shapes")()
    assert "Passed" in check("tried", "--set", "reads={text: indication}").stdout


def test_set_is_laid_over_the_trial_options(register):
    register("metric", Scaled, factor=0.5)
    assert check("tried").exit_code == 0
    result = check("tried", "--set", "factor=50")
    assert result.exit_code == 1 and "outside its Scale" in result.stdout and "the metric 'tried'" in result.stderr
    result = check("tried", "--set", "facter=1")
    assert result.exit_code == 1 and result.stdout.count("Did you mean 'factor'") == 1


def test_a_plugin_that_cannot_be_made_is_not_passed(register):
    register("metric", Scaled)
    result = check("tried")
    printed = result.stdout
    assert "--set factor=VALUE" in printed and "Not fully checked" in printed and "passed" not in printed.lower()
    assert result.exit_code == 1 and "the metric 'tried'" in result.stderr and "Faults" not in result.stderr
    assert check("tried", "--json").exit_code == 1


def test_an_incomplete_case_fails_its_test_and_is_not_skipped(register):
    register("metric", Scaled)
    with pytest.raises((AssertionError, SkipTest), match=r"(?s)without 'factor'.*`options`") as caught:
        case("metric", "shapes")()
    assert not isinstance(caught.value, SkipTest)


def test_a_data_set_is_passed_only_with_a_sample(register, sample):
    register("dataset", sound.Dataset)
    results = [json.loads(check("tried", "--json", *more).stdout)[0]["result"] for more in ([], ["--data", sample])]
    assert results == ["incomplete", "passed"]
    assert "--data is for dataset plugins" in check("bleu", "--data", sample).stderr


def test_a_shared_name_checks_every_kind(register):
    register("metric", sound.Metric)
    register("labeler", faulty.labeler.SortsItsReports)
    result = check("tried", "--json")
    found = {each["kind"]: each for each in json.loads(result.stdout)}
    assert result.exit_code == 1 and [each["result"] for each in found.values()] == ["passed", "failed"]
    assert [each["check"] for each in found["labeler"]["checks"] if each["result"] == "failed"] == ["batch-mates"]
    assert check("tried", "--kind", "metric").exit_code == 0


def test_debug_raises_the_plugin_s_own_error(register):
    register("metric", faulty.metric.DividesByTheLength)
    assert isinstance(check("tried", "--debug").exception.__cause__, ZeroDivisionError)


class ReadsOnlyChinese(sound.Extractor):
    def findings_of(self, report):
        return [] if report.isascii() else super().findings_of(report)


def test_an_extractor_of_other_reports_is_passed_only_with_some(register, tmp_path):
    register("extractor", ReadsOnlyChinese)
    (table := tmp_path / "reports.csv").write_text("report\n左侧胸腔积液。\n心影不大。\n", encoding="utf-8")
    results = [json.loads(check("tried", "--json", *more).stdout)[0]["result"] for more in ([], ["--data", table])]
    assert results == ["incomplete", "passed"]
