import csv
import gc
import os
import shutil
import sys

import psutil
import pytest

from mrg.sdk import MrgError, make_plugin

scripts = pytest.mark.skipif(os.name != "posix", reason="stands a shell script in for Java")


@pytest.fixture(scope="module")
def meteor():
    if not shutil.which("java"):
        pytest.skip("needs Java")
    metric = make_plugin("metric", "meteor")
    metric.fit([])
    return metric


@pytest.fixture
def fake_java(tmp_path, monkeypatch):
    def install(script):
        (tmp_path / "java").write_text(f"#!/bin/sh\necho $$ > '{tmp_path}/pids'\n{script}\n")
        (tmp_path / "java").chmod(0o755)
        monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
        return tmp_path / "pids"

    return install


def have_ended(pids):
    processes = [psutil.Process(pid) for pid in map(int, pids.read_text().split()) if psutil.pid_exists(pid)]
    return all(process.status() == psutil.STATUS_ZOMBIE for process in psutil.wait_procs(processes, timeout=0.5)[1])


def test_it_equals_pycocoevalcap(meteor):
    references = [
        "the heart is normal",
        "there is a small left effusion",
        "no acute disease seen",
        "the lungs are clear",
    ]
    reports = ["the heart\nis ||| normal", "small effusions on the left", "", "both lungs look clear"]
    rows = meteor.statistics(reports, references)
    # From pycocoevalcap 1.2's own wrapper, which would cost this test a second Java.
    assert meteor.reduce(rows)["meteor"] == pytest.approx(0.258549208131164)
    assert [meteor.reduce(row[None])["meteor"] for row in rows] == pytest.approx([1, 0.20253165, 0, 0.27906977])


def test_the_published_score_is_reproduced(real_data, meteor):
    with (real_data / "scored" / "cvt2distilgpt2-pairs.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    statistics = meteor.statistics([row["prediction"] for row in rows], [row["reference"] for row in rows])
    assert meteor.reduce(statistics)["meteor"] == pytest.approx(0.199906, abs=1e-6)


def test_without_java_a_build_stops_before_it_writes(build, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(MrgError, match="METEOR needs Java"):
        build({"metrics": ["bleu", "meteor"]}, out=tmp_path / "run")
    assert not (tmp_path / "run").exists()


@scripts
def test_a_stub_for_java_is_found_out_by_fitting(fake_java):
    fake_java("echo 'No runtime present' >&2; exit 1")
    with pytest.raises(MrgError, match="No runtime present"):
        make_plugin("metric", "meteor").fit([])


@scripts
@pytest.mark.parametrize(
    ("script", "message"),
    [
        (
            f"'{sys.executable}' -c 'import time; time.sleep(60)' & echo $! >> \"${{0%/*}}/pids\"; wait",
            "no answer in 1 ",
        ),
        ("echo 'out of heap' >&2; exit 1", "Java stopped.*out of heap"),
        ("while read line; do echo nonsense; done", "METEOR failed"),
    ],
    ids=["silent", "dead", "garbled"],
)
def test_a_faulty_java_is_an_error_and_is_ended(fake_java, script, message):
    pids = fake_java(script)
    metric = make_plugin("metric", {"use": "meteor", "timeout": 1 if "sleep" in script else 60})
    with pytest.raises(MrgError, match=message):
        metric.statistics(["longer than a pipe holds " * 4000], ["a"])
    assert have_ended(pids)


@scripts
def test_one_java_serves_every_call_and_ends_with_the_metric(fake_java):
    pids = fake_java(f"while read line; do echo $$ {'0 ' * 22}; done")
    metric = make_plugin("metric", "meteor")
    assert metric.statistics(["a"], ["a"])[0, 0] == metric.statistics(["b"], ["b"])[0, 0] == int(pids.read_text())
    del metric
    gc.collect()
    assert have_ended(pids)
