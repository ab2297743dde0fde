import pytest

from mrg.core.contracts.study import Study
from mrg.core.data.validators import check_texts


@pytest.mark.parametrize(
    ("report", "kinds"),
    [
        ("双肺纹理清晰".encode().decode("iso8859-9"), ["garbled text"]),
        ("Sévère".encode().decode("cp1252"), ["garbled text"]),
        ("Left ??? clear", ["garbled text"]),
        ("Sévère, 38°C? 双肺纹理清晰", []),
    ],
)
def test_text_in_the_wrong_encoding_is_noticed(report, kinds):
    assert [problem.kind for problem in check_texts([Study("s", "p", report=report)], reports=True)] == kinds
