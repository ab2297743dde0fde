import pytest

from mrg.core.contracts.dataset import Data, Dataset
from mrg.core.contracts.study import Study
from mrg.core.data.layouts import drafts_writer
from mrg.core.data.loading import load_data
from mrg.core.data.settings import DataSettings
from mrg.core.errors import MrgError
from mrg.core.registry.discovery import Plugin, installed

MANIFEST = "study_id,images,findings\n1,a,F1.\n2,b,F2.\n3,c,\n"


class Toy(Dataset):
    def __init__(self, *, count: int = 2):
        self.count = count

    @classmethod
    def recognises(cls, path):
        return (path / "toy").exists()

    def read(self, path):
        return Data([Study(str(n), str(n), (path / "toy",), report="Clear." * n) for n in range(self.count)])


@pytest.fixture
def offer(monkeypatch, tmp_path):
    """Make these the only layouts, and `tmp_path` a folder in the toy layout."""

    def offer(**targets):
        plugins = [Plugin("dataset", name, f"{__name__}:{to}", "", "tests", "1") for name, to in targets.items()]
        monkeypatch.setattr(installed(), "plugins", plugins)
        (tmp_path / "toy").touch()

    return offer


def test_a_plugin_is_recognised_past_a_broken_one(tmp_path, offer):
    offer(broken="Absent", toy="Toy")
    (tmp_path / "predictions.csv").write_text("study_id,report\n1,Clear.\n")
    data = load_data(tmp_path, DataSettings(options={"count": 4}))
    assert (data.layout, len(data.studies), data.excluded_counts()) == ("toy", 3, {"no report": 1})
    assert [(problem.error, "'broken'" in problem.message) for problem in data.problems] == [(False, True)]


def test_two_fitting_layouts_need_a_choice(tmp_path, offer):
    offer(toy="Toy", twin="Toy")
    with pytest.raises(MrgError, match="toy, twin"):
        load_data(tmp_path, DataSettings())
    assert load_data(tmp_path, DataSettings(layout="twin")).layout == "twin"


def test_finding_the_manifest_in_a_folder(tmp_path):
    with pytest.raises(MrgError, match="does not exist"):
        load_data(tmp_path / "absent", DataSettings())
    with pytest.raises(MrgError, match="no known layout"):
        load_data(tmp_path, DataSettings())
    (tmp_path / "notes.csv").write_text("who,what\na,b\n")
    (tmp_path / "a.csv").write_text(MANIFEST)
    assert load_data(tmp_path, DataSettings()).studies[0].origin == "a.csv row 2"
    (tmp_path / "b.csv").write_text(MANIFEST)
    with pytest.raises(MrgError, match=r"a\.csv, b\.csv"):
        load_data(tmp_path, DataSettings())
    (tmp_path / "studies.csv").write_text(MANIFEST)
    assert load_data(tmp_path, DataSettings()).studies[0].origin == "studies.csv row 2"


def test_only_a_layout_that_declares_no_form_for_drafts_is_refused_at_once(tmp_path, offer, monkeypatch):
    offer(toy="Toy")
    assert drafts_writer(tmp_path, DataSettings(encoding="gbk")).reading.encoding == "gbk"
    monkeypatch.setattr(Toy, "writes_drafts", False)
    with pytest.raises(MrgError, match=r"'toy' has no \.json form"):
        drafts_writer(tmp_path, DataSettings())
    (tmp_path / "m.csv").write_text("study_id\n1")
    with pytest.raises(MrgError, match=r"'manifest' has no \.json form"):
        drafts_writer(tmp_path / "m.csv", DataSettings())
