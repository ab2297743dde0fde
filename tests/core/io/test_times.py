from datetime import date, datetime

import pytest

from mrg.core.io.times import Ambiguous, TimeColumn

DAYS = [date(2021, 3, 4), date(2021, 11, 25)]


def read(texts, order=None):
    column = TimeColumn(texts, order)
    return [column[text] for text in texts]


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["2021-03-04", "2021/11/25"], DAYS),
        (["04/03/2021", "25/11/2021"], DAYS),
        (["3/4/21", "11/25/21"], DAYS),
        (["4.3.2021", "25.11.2021"], DAYS),
        (["4 Mar 2021", "November 25, 2021"], DAYS),
        (["04-Mar-21", "25th November 2021"], DAYS),
        (["20210304", "20211125"], DAYS),
        (["2021年3月4日", "２０２１-１１-２５"], DAYS),
        (["2021-03-04 00:00:00", "2021-11-25T00:00"], DAYS),
        (["3/14/2021 2:30 PM", "2021-03-14T00:00"], [datetime(2021, 3, 14, 14, 30), datetime(2021, 3, 14)]),
        (["2021-03-04T09:00+02:00", "2021-03-04 08:00"], [datetime(2021, 3, 4, 7), datetime(2021, 3, 4, 8)]),
        (["−3", "1.5", "1.200"], [-3, 1.5, 1.2]),
        (["04032021", "25112021"], DAYS),
        (["03042021", "11252021"], DAYS),
        (["20210304.0", "20211125.0"], DAYS),
        (["202103040930", "20211125"], [datetime(2021, 3, 4, 9, 30), DAYS[1]]),
        (["20210304", "20211125", "44260"], [*DAYS, 44260]),
        (["20210304", "20215599", "20218800"], [20210304, 20215599, 20218800]),
        (["4/3/21", "25/11/21"], DAYS),
        (["1,5", "1,200"], [1.5, 1.2]),
    ],
)
def test_spellings(texts, expected):
    assert read(texts) == expected


@pytest.mark.parametrize(
    "texts", [["03/04/2021"], ["03/04/2021", "13/01/2021", "01/13/2021"], ["21-03-04"], ["1,200"], ["1.200", "1,5"]]
)
def test_what_may_be_meant_two_ways_is_not_guessed(texts):
    fault = read(texts)[0]
    assert isinstance(fault, Ambiguous)
    assert texts[0] in str(fault)


@pytest.mark.parametrize(
    ("texts", "cause"),
    [
        (["21/03/04", "20/12/25"], "dates=year-first"),
        (["21/03/04", "21/13/04"], "year may be first or last"),
        (["21.03.04", "25/12/2020"], "year may be first or last"),
        (["01032021", "05022021"], "dates=day-first"),
        (["1032021", "15022021"], "lost a leading zero"),
    ],
)
def test_short_years_and_bare_digits_name_their_doubt(texts, cause):
    fault = read(texts)[0]
    assert isinstance(fault, Ambiguous) and cause in str(fault)


def test_the_order_can_be_given():
    assert read(["21/03/04", "21-11-25"], "year-first") == DAYS
    assert read(["04/03/21", "25112021"], "day-first") == DAYS
    assert read(["03/04/2021"], "day-first") == [date(2021, 4, 3)]
    assert read(["03/04/2021"], "month-first") == [date(2021, 3, 4)]


@pytest.mark.parametrize(
    "text", ["March 2021", "14:30", "2021-02-30", "2021-13-01", "04 03 2021", "1e999", "31/31/2021"]
)
def test_nothing_is_filled_in_or_swapped(text):
    assert isinstance(read([text])[0], ValueError)
