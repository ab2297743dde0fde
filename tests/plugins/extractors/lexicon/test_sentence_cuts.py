"""Reading an English report by its sentences gives what reading it whole gives."""

from random import Random

from mrg.core.registry.options import make
from mrg.plugins.extractors.lexicon.english import grammar
from tests.plugins.extractors.lexicon.sentences import sentences_in

DEPENDENT = [
    *("It measures 8 mm.", "The lesion is solid.", "This may be a cyst.", "Hypoechoic.", "The nodule is calcified."),
    *("Liver: normal.", "History: cough.", "Findings:", "The liver is large.", "There is a cyst.", "A small nodule."),
    *("Compared to prior.", "Measures 5 mm, now 9 mm.", "A nodule vs.", "Pl.", "Eff is seen.", "(series.", "image 3)"),
    *("ii.", "a)", "Edema? No.", "The knee is normal.", "A fracture at the base.", "St.", "Jude valve."),
]


def test_cuts_and_remembered_sentences_change_no_reading(monkeypatch):
    random, sentences = Random(0), list(sentences_in("english_sentences.txt"))
    reports = [
        "".join(
            random.choice(random.choice([DEPENDENT, DEPENDENT, sentences])) + random.choice([*"     \n\t", "\n- "])
            for _ in range(4)
        )
        for _ in range(400)
    ]
    reports += [report.replace(".", " .") for report in reports[:100]]
    reports += ["A nodule, compared to prior. Measures 5 mm, now 9 mm.", "A St. Jude valve."]

    def read():
        extractor = make("extractor", "lexicon", {"terms": {"findings": {"prosthetic valve": ["St. Jude valve"]}}})
        return [(extractor.extract([report]), extractor.unread(report)) for report in reports]

    by_sentence = read()
    monkeypatch.setattr(grammar, "sentence_spans", lambda report: [(0, len(report))])
    assert by_sentence == read()


def test_a_sentence_that_comes_again_is_parsed_once_and_keeps_nothing_of_other_reports(monkeypatch):
    parsed, parse = [], grammar.English._parse
    monkeypatch.setattr(grammar.English, "_parse", lambda *given: parsed.append(given[1]) or parse(*given))
    reports = ["There is a nodule. It is calcified.", "There is a nodule. It is solid.", "There is a nodule."]
    findings = make("extractor", "lexicon").extract(reports)
    assert [finding.attributes for (finding,) in findings] == [("calcified",), ("solid",), ()]
    assert parsed == ["There is a nodule.", " It is calcified.", " It is solid."]
