import pytest
from hypothesis import given
from hypothesis import strategies as st

from mrg.core.modeling.wording_index import WordingIndex
from mrg.plugins.rerankers.training_reports import SharedWording
from mrg.sdk import Study

NORMAL = "The heart is normal. The lungs are clear. There is no effusion."
RARE = "A bullet fragment lies behind the left ventricle, next to three broken sternal wires and a retained sponge."
MIXED = "The lungs are clear. There is no effusion. A nodule is seen."
CHINESE = "左乳外上象限见一枚弹片样强回声，后方伴彗星尾征，紧邻假体破裂口处。"
REPORTS = [*[NORMAL] * 3, f"The heart is normal. {RARE}", MIXED, *["A nodule is seen."] * 3, CHINESE]


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    path = tmp_path_factory.mktemp("wording") / "index"
    studies = [Study(str(n), str(n), report=text) for n, text in enumerate(REPORTS)]
    WordingIndex.fit([*studies, Study("again", "3", report=f"{RARE} Unchanged.")]).save(path)
    return WordingIndex.load(path)


@pytest.mark.parametrize(
    "text",
    [
        f"The heart is normal. {RARE}",
        f"No fracture. the heart is normal {RARE.upper()} Also a hernia.",
        RARE[:80],
        RARE.replace("left", "right"),
        MIXED,
        f"双乳对称。{CHINESE}",
    ],
    ids=["whole", "contained", "cut", "edited", "common sentences", "chinese"],
)
def test_one_patients_report_is_a_copy(index, text):
    assert index.is_copy(text)


@pytest.mark.parametrize(
    "text", [NORMAL, f"{NORMAL} A bullet fragment is seen.", "A nodule is seen. The heart is normal.", ""]
)
def test_shared_wording_and_short_phrases_are_no_copy(index, text):
    assert not index.is_copy(text)


def test_only_clauses_of_three_patients_are_lent(index):
    assert (
        SharedWording(index).clauses(f"The heart is normal. {RARE} A nodule is seen.")
        == "The heart is normal. A nodule is seen."
    )
    assert index.patients_with(RARE) == 1  # Twice, but of one patient.


texts = st.lists(st.sampled_from("abc"), min_size=1, max_size=9).map(" ".join)


@given(st.lists(st.tuples(st.sampled_from("pqrs"), texts), min_size=1, max_size=12), texts)
def test_the_count_of_patients_is_that_of_a_plain_search(rows, query):
    index = WordingIndex.fit(Study("", patient, report=text) for patient, text in rows)
    assert index.patients_with(query) == min(3, len({patient for patient, text in rows if query in text}))
