from datetime import date, datetime

from hypothesis import given
from hypothesis import strategies as st

from mrg.core.contracts.dataset import Data
from mrg.core.contracts.study import Study, is_earlier
from mrg.core.data.check import Checked
from mrg.importing.data_summary import summarise

TIMES = [None, 1.0, 2.0, date(2021, 1, 1), date(2021, 1, 2), datetime(2021, 1, 2, 8), datetime(2021, 1, 2, 9)]


@given(st.lists(st.tuples(st.sampled_from("ab"), st.sampled_from(TIMES)), max_size=8))
def test_history_depth_counts_strictly_earlier_studies(visits):
    depths = [sum(who == other and is_earlier(then, when) for other, then in visits) for who, when in visits]
    data = Data([Study(str(n), who, time=when) for n, (who, when) in enumerate(visits)])
    assert summarise(Checked(data, []))["history"] == {str(depth): depths.count(depth) for depth in depths}
