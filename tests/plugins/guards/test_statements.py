import pytest

from mrg.core.modeling.wording_index import TrainingWording
from mrg.plugins.guards.statements import Statements
from mrg.sdk import DraftContext
from tests.support import findings_of


@pytest.mark.parametrize(
    ("report", "projections", "has_history", "expected"),
    [
        ("The nodule is unchanged.", {"frontal"}, False, ["no-prior"]),
        ("The nodule is unchanged.", {"frontal"}, True, []),
        ("No interval change.", {"frontal"}, False, ["no-prior"]),
        ("No prior study is available. Follow-up is advised to confirm resolution.", {"frontal"}, False, []),
        ("结节较前增大。", {"frontal"}, False, ["no-prior"]),
        ("The lateral view shows a fracture.", {"frontal"}, False, ["no-view"]),
        ("The lateral view shows a fracture.", {"frontal", "lateral"}, False, []),
        ("PA and lateral films are clear.", {"lateral"}, False, ["no-view"]),
        ("Bilateral opacity in the lateral segment.", {"frontal"}, False, []),
    ],
)
def test_a_statement_without_support_is_pointed_out(report, projections, has_history, expected):
    context = DraftContext(
        wording=TrainingWording(), findings_of=findings_of, projections=projections, has_history=has_history
    )
    text, warnings = Statements().check(report, context)
    assert (text, list(warnings)) == (report, expected)
