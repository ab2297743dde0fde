import gzip
from datetime import UTC, date, datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from click.testing import CliRunner

import mrg
from mrg.cli import main
from mrg.core import limits
from mrg.core.data.loading import load_data
from mrg.core.data.settings import DataSettings
from mrg.core.errors import MrgError
from mrg.core.io.tables import read_table

CSV = """study_id,patient_id,time,split,images,views,report,label:effusion,scored
11,7,2021-03-04 08:30,train,a.png|b.png,PA|LL,"Clear, as before.",1,1
12,7,2021-03-05 09:00,train,c.png|d.png,|AP,Effusion.,,0
13,,,test,e.png,,Normal heart.,-1,1
"""
COLUMNS = {
    "study_id": [11, 12, 13],
    "patient_id": [7, 7, None],
    "time": [datetime(2021, 3, 4, 8, 30), datetime(2021, 3, 5, 9), None],
    "split": ["train", "train", "test"],
    "images": [["a.png", "b.png"], ["c.png", "d.png"], ["e.png"]],
    "views": [["PA", "LL"], [None, "AP"], None],
    "report": ["Clear, as before.", "Effusion.", "Normal heart."],
    "label:effusion": [1, None, -1],
    "scored": [True, False, True],
}
PNG = b"\x89PNG\r\n\x1a\n\0"


@pytest.fixture
def save(tmp_path):
    def save(columns, name="studies.parquet", **options):
        (file := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        pq.write_table(pa.table(columns), file, **options)
        return file

    return save


def studies(path):
    fields = ("patient", "time", "split", "images", "views", "report", "labels", "scored")
    data = load_data(path, DataSettings(), images=False)
    assert not [problem for problem in data.problems if problem.error]
    return {study.id: [getattr(study, name) for name in fields] for study in data.studies}


@pytest.fixture
def clean(tmp_path):
    (file := tmp_path / "clean.txt").write_text(CSV, encoding="utf-8")
    return studies(file)


def typed(name, kind):
    return {name: pa.array(COLUMNS[name]).cast(kind)}


@pytest.mark.parametrize(
    "changes",
    [
        {},
        typed("images", pa.large_list(pa.large_string())) | typed("report", pa.large_string()),
        typed("study_id", pa.float32()) | {"patient_id": [7.0, 7.0, float("nan")], "label:effusion": [1.0, None, -1.0]},
        {"study_id": [Decimal("11.00"), Decimal("12.00"), Decimal("13.00")]},
        {"split": pa.array(COLUMNS["split"]).dictionary_encode()},
        typed("time", pa.timestamp("ns")),
        typed("time", pa.timestamp("ms", "Asia/Tokyo")),
        typed("report", pa.binary()) | typed("images", pa.list_(pa.binary())),
        {"images": [[{"bytes": None, "path": name} for name in names] for names in COLUMNS["images"]]},
        {"pixels": [PNG] * 3, "embedding": [[0.5, 1.5]] * 3, "about": [{"scan": PNG, "site": "A"}] * 3},
    ],
)
def test_any_column_types_give_the_studies_of_the_csv(save, clean, changes):
    assert studies(save(COLUMNS | changes, row_group_size=2)) == clean


def test_content_tells_the_format_and_a_folder_finds_its_manifest(save, clean, tmp_path):
    file = save(COLUMNS, use_deprecated_int96_timestamps=True)
    assert studies(tmp_path) == clean
    (packed := tmp_path / "export.bin").write_bytes(gzip.compress(file.read_bytes()))
    assert studies(packed) == studies(file.rename(tmp_path / "export.csv")) == clean
    (text := tmp_path / "text.parquet").write_text("PAR1,PAR2\n1,PAR1", encoding="utf-8")
    assert list(read_table(text)) == [(2, {"par1": "1", "par2": "PAR1"})]


def test_pandas_indexes(clean, tmp_path):
    pd = pytest.importorskip("pandas")
    frame, file = pd.DataFrame(COLUMNS).astype({"split": "category"}), tmp_path / "studies.parquet"
    ranged = frame.drop(columns="study_id").set_axis(pd.RangeIndex(11, 14, name="study_id"))
    for saved in frame, frame.set_index("study_id"), ranged, frame.iloc[[2, 0, 1]]:
        saved.to_parquet(file)
        assert studies(file) == clean
    assert [row["unnamed_1"] for _, row in read_table(file, unnamed=True)] == ["2", "0", "1"]
    assert "unnamed_1" not in read_table(file).columns


def test_a_folder_of_parts_is_one_table(save, clean, tmp_path):
    table = pa.table(COLUMNS).drop_columns("split")
    for row, name in enumerate(["split=train/part-2", "split=train/part-10", "split=test/part-0"]):
        save(table.slice(row, 1), f"export/{name}.snappy.parquet")
    (tmp_path / "export/_SUCCESS").touch()
    assert list((found := studies(tmp_path / "export")).keys()) == ["13", "11", "12"] and found == clean
    save(table.drop_columns("views"), "export/split=val/part-0.parquet")
    with pytest.raises(MrgError, match="only one has the column 'views'"):
        studies(tmp_path / "export")


def test_cells(save):
    columns = {
        "day": [date(2021, 3, 4)],
        "moment": [datetime(2021, 3, 4, 23, tzinfo=UTC)],
        "single": pa.array([0.1], pa.float32()),
        "long": [2**62 + 1],
        "share": [Decimal("0.250")],
        "report": [{"text": " Clear.\r\n", "size": 2.0}],
        "files": [[{"name": "a", "view": None}, {"name": "b", "view": "PA"}]],
        "labels": pa.array([[("edema", 1)]], pa.map_(pa.string(), pa.int8())),
    }
    [(number, row)] = read_table(save(columns))
    assert number == 1
    assert [row[name] for name in ("day", "moment")] == ["2021-03-04", "2021-03-04 23:00:00+00:00"]
    assert [row[name] for name in ("single", "long", "share")] == ["0.1", "4611686018427387905", "0.25"]
    nested = ("report.text", "report.size", "files.name", "files.view", "labels.edema")
    assert [row[name] for name in nested] == ["Clear.", "2", "a|b", "|PA", "1"]


@pytest.mark.parametrize("ids", [pa.array([50414267.0], pa.float32()), [2.0**53 + 2]])
def test_an_id_that_a_float_may_have_rounded_is_refused(save, ids):
    [problem] = load_data(save({"study_id": ids, "report": ["Clear."]}), DataSettings(), images=False).problems
    assert problem.error and "has rounded it" in problem.message


@pytest.mark.parametrize("image", [PNG, {"bytes": PNG, "path": None}])
def test_embedded_images_are_named_as_the_cause(save, tmp_path, image):
    file = save({name: COLUMNS[name] for name in ("study_id", "split", "report")} | {"image": [image] * 3})
    assert read_table(file, ["image"]).unread == ("image",)
    for command in (
        ["data", "check", file],
        ["build", "--recipe", "deltanet", "--data", file, "--out", tmp_path / "run"],
    ):
        result = CliRunner().invoke(main, list(map(str, command)))
        assert result.exit_code and "'image' holds bytes" in result.output


def test_scores_equal_those_of_lists(save):
    references, drafts = COLUMNS["report"], ["Clear as before.", None, "Normal heart size."]
    data = save({"study_id": [1, 2, 3], "report": references, "image": [{"bytes": PNG, "path": None}] * 3})
    expected = mrg.score([draft or "" for draft in drafts], references, metrics=["rouge-l"])["scores"]["rouge-l"]
    save({"study_id": [3.0, 2.0, 1.0], "report": drafts[::-1]}, "parts.parquet/part-0.parquet")
    for file in data.with_name("parts.parquet"), save({"report": drafts}, "drafts.parquet"):
        assert mrg.score(file, data, metrics=["rouge-l"])["scores"]["rouge-l"]["value"] == expected["value"] > 0
    with pytest.raises(MrgError, match="'report' holds bytes"):
        mrg.score(save({"report": [PNG] * 3}, "drafts.parquet"), data)


@pytest.mark.parametrize("damage", [lambda b: b[:-20], lambda b: b[:8], lambda b: b[:4] + b"\xff" * 60 + b[64:]])
def test_a_damaged_file_is_refused(save, damage):
    file = save(COLUMNS)
    file.write_bytes(damage(file.read_bytes()))
    for read in studies, lambda file: mrg.score(file, ["Clear."]):
        with pytest.raises(MrgError, match="is not a readable Parquet file"):
            read(file)


def test_the_size_limit_counts_what_is_read(save, monkeypatch):
    monkeypatch.setattr(limits, "TEXT_BYTES", 10_000)
    assert len(list(read_table(save({"id": [1], "image": [PNG * 9000]}, compression="none"), ["image"]))) == 1
    repeated = read_table(save({"report": ["x" * 1000] * 20}))
    with pytest.raises(MrgError, match="the limit for a table"):
        list(repeated)
    with pytest.raises(MrgError, match="the limit for a table"):  # From the metadata, before any row is asked for.
        read_table(save({"report": ["x" * 20_000]}, compression="zstd"))
