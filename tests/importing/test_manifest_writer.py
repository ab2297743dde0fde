from dataclasses import replace
from datetime import date, datetime

import pytest

from mrg.core.contracts.dataset import Data
from mrg.core.contracts.study import State, Study
from mrg.core.data.layouts import Loaded, read_layout
from mrg.core.data.settings import DataSettings
from mrg.importing.manifest_writer import write_manifest


@pytest.mark.parametrize("ending", ["csv", "tsv", "jsonl"])
def test_writing_then_reading_gives_the_same_data(tmp_path, ending):
    images = (tmp_path / "out/-a.png", tmp_path / "elsewhere/b.png")
    studies = [
        Study("007", "p", images, ("", "lateral"), "- One.\n- Two.", time=datetime(2021, 3, 4, 9), split="test"),
        Study("=8", "p", images[:1], findings="双肺清晰。", impression='"A", b', time=date(2021, 3, 1), scored=False),
        Study("9", "9", indication="'=x", time=-2.5, labels={"Lung Opacity": State.UNCERTAIN}),
    ]
    data = Data(studies, label_names=("Edema", "Lung Opacity"), synthetic=True)
    write_manifest(tmp_path / f"out/m.{ending}", data)
    again = read_layout(tmp_path / f"out/m.{ending}", DataSettings())
    assert replace(again, studies=[replace(study, origin="") for study in again.studies]) == Loaded(**vars(data))
    assert str(tmp_path / "out") not in (tmp_path / f"out/m.{ending}").read_text(encoding="utf-8")
