import json

import pytest

from mrg.sdk import MrgError


def test_a_recipe_names_its_protocol_and_a_run_records_its_cost(build):
    run = build({"protocol": "r2gen", "metrics": ["bleu"]}, recipe="baselines/last-report", tiny={})
    record = json.loads((run.path / "run.json").read_bytes())
    assert run.metrics["protocol"] == "r2gen-v1" and "protocol: r2gen-v1" in (run.path / "recipe.yaml").read_text()
    assert (record["inputs"], record["parameters"]) == (["prior.report"], {"total": 0, "trainable": 0})
    assert record["peak_memory_mb"] > 10
    with pytest.raises(MrgError, match="protocol: No protocol is called 'r2gen-v9'"):
        build({"protocol": "r2gen-v9"})
