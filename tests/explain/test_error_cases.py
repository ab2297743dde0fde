from mrg.explain.error_cases import shown_cases, wrong_cases
from tests.explain.drafts import case


def marked(text):
    return [text["text"][slice(*span)].lower() for span in text["spans"]]


def test_a_case_has_the_words_of_its_finding_in_both_texts():
    cases = [
        case("No pneumothorax. No nodule.", "A nodule. No pneumothorax.", study_id="missed"),
        case("A right nodule.", "A left nodule.", {"nodule": 0.7}, study_id="side"),
        case("A left nodule.", "There is a nodule on the left."),
    ]
    shown, _ = shown_cases(wrong_cases(cases), ["nodule"])
    assert shown["nodule"].keys() == {"missed", "wrong-side"}
    (missed,), (side,) = (shown["nodule"][error]["cases"] for error in ("missed", "wrong-side"))
    for text in (missed["draft"], missed["reference"]):
        (words,) = marked(text)
        assert "nodule" in words and "pneumothorax" not in words
    assert (missed["draft"]["labels"], side["reference"]["labels"]) == (["no nodule"], ["left nodule"])
    assert [(each["study_id"], each["stated"]) for each in (missed, side)] == [("missed", None), ("side", 0.7)]


def test_another_patients_report_is_counted_and_never_shown():
    cases = [case("A nodule.", "Clear.", warnings={"copied": "A copy."}), case("One nodule.", "Clear.")]
    invented = shown_cases(wrong_cases(cases), ["nodule"])[0]["nodule"]["invented"]
    assert invented["total"] == 2 and [each["draft"]["text"] for each in invented["cases"]] == ["One nodule."]


def test_the_more_findings_are_wrong_the_fewer_cases_each_shows():
    wrong = {str(number): {"missed": [case("Clear.", "A nodule.")] * 9} for number in range(200)}
    for names, expected in ((["0"], 5), (wrong, 3)):
        shown, most = shown_cases(wrong, names)
        assert most == expected and {len(each["missed"]["cases"]) for each in shown.values()} == {expected}
