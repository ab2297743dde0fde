from mrg.cli.generate import _print_one
from mrg.sdk import RatedFinding, Sentence
from tests.explain.drafts import drafted


def test_stated_marked_and_omitted_findings_follow_the_draft_on_stderr(capsys):
    texts = {"No pneumothorax.": 0.98, " No fracture.": 0.3, " A left nodule.": 0.9, " The patient was restless.": 0.04}
    draft = drafted(
        "".join(texts),
        {"pneumothorax": 0.98, "fracture": 0.3, "nodule": 0.9},
        confidence=0.2,
        sentences=[Sentence(text=text, confidence=level, unknowable=[]) for text, level in texts.items()],
        omitted=[RatedFinding(name="scar", probability=0.4)],
    )
    _print_one(draft.as_json(), draft, as_json=False)
    printed = capsys.readouterr()
    assert printed.out == f"{draft.report}\n"
    assert printed.err.splitlines()[:6] == [
        "Findings, with the chance that each is right:",
        "   30% no fracture (probably wrong)",
        "   90% left nodule",
        '    4% "The patient was restless." (low confidence)',
        "Possibly missed:",
        "   40% scar",
    ]
