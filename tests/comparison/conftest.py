import json
import random
from types import SimpleNamespace
from unittest.mock import patch

import pytest
from click.testing import CliRunner

from mrg.cli import main
from mrg.scoring import intervals
from tests.support import write_rows

SCRIPT = '</script><script>document.title="ran"</script><img src=x onerror="document.title=\'ran\'">'
# Without a slash, since it is a file's name.
NAME = "=1+1 <script>document.title='ran' <!-- a|b_c 50% & {{7*7}}"
SENTENCES = ["The heart is enlarged.", "There is a pleural effusion.", "There is a rib fracture.", "Lungs show edema."]


def _mrg(*words):
    with patch.object(intervals, "RESAMPLES", 100):
        return CliRunner().invoke(main, list(map(str, words)))


@pytest.fixture
def mrg():
    return _mrg


@pytest.fixture
def compare():
    return lambda *words: _mrg("compare", *words)


@pytest.fixture(scope="session")
def compared(tmp_path_factory):
    """Three files of predictions on text-only data, compared: one copies the references, one is hostile."""
    folder, generator = tmp_path_factory.mktemp("compared"), random.Random(0)
    rows = [
        {
            "study_id": f"s{n:02}",
            "patient_id": f"p{n // 2}",
            "split": "train" if n < 10 else "val" if n < 14 else "test",
            "report": f"Film {n} of the chest. "
            + (" ".join(generator.sample(SENTENCES, 2)) if n % 2 else "All clear."),
            "synthetic": "1",
        }
        for n in range(46)
    ]
    data, test = write_rows(folder / "studies.csv", rows), rows[14:]
    drafts = {
        "oracle": [row["report"] for row in test],
        "lazy": ["Film of the chest. All clear."] * len(test),
        NAME: [f"=SUM(A1) {SCRIPT} 肺 {row['study_id']}" for row in test],
    }
    files = {
        name: write_rows(
            folder / f"{name}.csv",
            [{"study_id": row["study_id"], "report": text} for row, text in zip(test, texts, strict=True)],
        )
        for name, texts in drafts.items()
    }
    out, metrics = folder / "out", ["--metric", "bleu", "--metric", "clinical"]
    result = _mrg("compare", *files.values(), "--data", data, "--out", out, *metrics)
    assert result.exit_code == 0, result.output
    results = json.loads((out / "results.json").read_bytes())
    return SimpleNamespace(
        data=data, files=files, out=out, printed=result.stdout, results=results, name=NAME, script=SCRIPT
    )
