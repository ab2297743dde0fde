import pytest

from mrg.scoring.numbers import read_numbers


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["50%", "12,5 %", "７％", "%20", "0", "0.25", "-3%"], [0.5, 0.125, 0.07, 0.2, 0, 0.25, -0.03]),
        (["0,125", "1,250", ",5", "5,0E-01", "1.000,5"], [0.125, 1.25, 0.5, 0.5, 1000.5]),
        (["1,250", "2.5", "1,234,567", "12,34,567.5"], [1250, 2.5, 1234567, 1234567.5]),
        (["1.250", "2,5"], [1250, 2.5]),
        (["1.250", "2"], [1.25, 2]),
        (["1\u202f234,5", "1'234.5", "(0.5)", "−2", "'0.5", "+1.", "1e-3"], [1234.5, 1234.5, -0.5, -2, 0.5, 1, 0.001]),
        (["TRUE", "false"], [1, 0]),
    ],
)
def test_numbers_are_read_as_spreadsheets_write_them(cells, values):
    assert read_numbers(cells) == values


def test_a_table_s_other_columns_settle_the_decimal_mark():
    assert [read_numbers(["1,250"], [mark]) for mark in ",."] == [[1.25], [1250]]


@pytest.mark.parametrize(
    ("cells", "reason"),
    [
        (["1,250", "3"], "may be 1.25 or 1250"),
        (["20", "50%"], "without the %"),
        *(([cell], "not a number") for cell in ("", ".", "%", "nan", "inf", "1e999", "1.2.3", "3/5", "(1", "1_0")),
    ],
)
def test_what_is_ambiguous_or_no_number_gives_the_reason(cells, reason):
    assert reason in str(read_numbers(cells)[0])
