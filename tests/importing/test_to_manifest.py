from click.testing import CliRunner

from mrg.cli import main
from mrg.core.data.layouts import read_layout
from mrg.core.data.settings import DataSettings
from mrg.core.io.tables import read_table


def test_an_import_keeps_the_other_columns_of_a_table(tmp_path):
    source, out = tmp_path / "in.csv", tmp_path / "out.csv"
    source.write_text(
        "Exam,Text,Report,Scanner,Patient Name\n"
        "1,Clear.,signed,GE,Ada Quill\n1,Clear.,signed,Canon,Ada Quill\n2,Effusion.,signed,NA,Bo Reed\n"
    )
    columns = ["--column", "study_id=Exam", "--column", "report=Text"]
    assert CliRunner().invoke(main, ["data", "import", str(source), "--out", str(out), *columns]).exit_code == 0
    assert [row for _, row in read_table(out)] == [
        {"study_id": "1", "report": "Clear.", "scanner": "Canon + GE", "patient_name": "Ada Quill"},
        {"study_id": "2", "report": "Effusion.", "scanner": "", "patient_name": "Bo Reed"},
    ]
    assert [study.identifiers for study in read_layout(out, DataSettings()).studies] == [("Ada Quill",), ("Bo Reed",)]
