import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mrg.core.registry.options import make
from mrg.sdk import State

LABELER = make("labeler", "chexpert")
SIGNS = {State.POSITIVE: "+", State.NEGATIVE: "-", State.UNCERTAIN: "?"}

# A report, and all that it says of the 13 findings.
CASES = {
    "each finding": [
        ("The mediastinum is widened.", "+Enlarged Cardiomediastinum"),
        ("Gross cardiomegaly.", "+Cardiomegaly"),
        ("A 2.5 cm nodular opacity.", "+Lung Lesion"),
        ("Hazy air-space disease.", "+Lung Opacity"),
        ("Florid pulmonary oedema.", "+Edema"),
        ("The lingula is consolidated.", "+Consolidation"),
        ("Lingular bronchopneumonia.", "+Pneumonia"),
        ("The middle lobe has collapsed.", "+Atelectasis"),
        ("Tiny PNEUMOTHORACES.", "+Pneumothorax"),
        ("Layering pleural\n fluid.", "+Pleural Effusion"),
        ("Calcified pleural plaques.", "+Pleural Other"),
        ("The clavicle is fractured.", "+Fracture"),
        ("A right IJ line ends in the atrium.", "+Support Devices"),
    ],
    "false mentions": [
        ("Large pericardial effusion.", ""),
        ("A lytic lesion with mass effect.", ""),
        ("Old granulomatous infection with a calcified nodule.", ""),
        ("Two sternal wires are fractured.", ""),
        ("The left heart border is prominent.", ""),
        ("Pericardial effusion and a left pleural effusion.", "+Pleural Effusion"),
    ],
    "negation": [
        ("No edema, sizeable effusion, or fracture.", "-Edema -Pleural Effusion -Fracture"),
        ("The bases are free of atelectasis.", "-Atelectasis"),
        ("Edema and atelectasis are not seen.", "-Edema -Atelectasis"),
        ("The edema has completely resolved.", "-Edema"),
        ("The chest drain has been removed.", "-Support Devices"),
        ("Pneumothorax: none.", "-Pneumothorax"),
        ("No opacity to suggest pneumonia.", "-Lung Opacity -Pneumonia"),
        ("No opacity consistent with pneumonia.", "-Lung Opacity -Pneumonia"),
    ],
    "false negation": [
        ("No significant change in the edema.", "+Edema"),
        ("No fracture and no change in the edema.", "+Edema -Fracture"),
        ("The edema has nearly resolved.", "+Edema"),
        ("Partial resolution of the edema.", "+Edema"),
        ("A nodule was not seen on the prior film.", "+Lung Lesion"),
    ],
    "scope": [
        ("No fracture. Edema.", "+Edema -Fracture"),
        ("No fracture\n\nEdema", "+Edema -Fracture"),
        ("No fracture or\n edema.", "-Edema -Fracture"),
        ("No fracture but edema.", "+Edema -Fracture"),
        ("No fracture, mild edema.", "+Edema -Fracture"),
        ("No fracture is seen and edema persists.", "+Edema -Fracture"),
        ("Edema without fracture.", "+Edema -Fracture"),
        ("Edema persists, fracture is not seen.", "+Edema -Fracture"),
        ("Removal of the drain with tiny pneumothorax.", "+Pneumothorax -Support Devices"),
    ],
    "uncertainty": [
        ("We cannot exclude edema.", "?Edema"),
        ("Edema is not entirely excluded.", "?Edema"),
        ("The opacity may represent pneumonia.", "+Lung Opacity ?Pneumonia"),
        ("Pneumonia is also possible.", "?Pneumonia"),
        ("Basal opacity, atelectasis vs. pneumonia.", "+Lung Opacity ?Pneumonia ?Atelectasis"),
        ("Edema or early pneumonia.", "?Edema ?Pneumonia"),
        ("Likely atelectasis.", "+Atelectasis"),
    ],
    "not an observation": [
        ("Please evaluate for pneumonia.", ""),
        ("If a fracture is feared, obtain more views.", ""),
        ("History of carcinoma.", ""),
    ],
    "size": [
        ("The heart is grossly enlarged.", "+Cardiomegaly"),
        ("The heart is not at all enlarged.", "-Cardiomegaly"),
        ("The heart may be enlarged.", "?Cardiomegaly"),
        ("The heart looks borderline.", "?Cardiomegaly"),
        ("The heart looks top-normal.", "-Cardiomegaly"),
        ("The heart looks stable.", ""),
        ("The mediastinum looks stable.", "?Enlarged Cardiomediastinum"),
        ("The mediastinum looks stable and normal.", "-Enlarged Cardiomediastinum"),
        ("Normal heart, widened mediastinum.", "+Enlarged Cardiomediastinum -Cardiomegaly"),
        ("Cardiac and mediastinal contours look normal.", "-Enlarged Cardiomediastinum -Cardiomegaly"),
        ("Stable heart and enlarged pulmonary arteries.", ""),
    ],
    "several mentions": [
        ("No left effusion. Possible right effusion.", "?Pleural Effusion"),
        ("Left effusion. Possible right effusion. No other effusion.", "+Pleural Effusion"),
    ],
}


@pytest.mark.parametrize(
    ("report", "expected"), [pytest.param(*case, id=f"{rule}: {case[0]}") for rule in CASES for case in CASES[rule]]
)
def test_rules(report, expected):
    states = zip(LABELER.topics[1:], LABELER.label([report])[0, 1:], strict=True)
    assert " ".join(SIGNS[state] + topic for topic, state in states if state != State.UNMENTIONED) == expected


@pytest.mark.parametrize(
    ("report", "expected"),
    [
        ("Both lungs look clear.", State.POSITIVE),
        ("A pacemaker. No edema or emphysema.", State.POSITIVE),
        ("Possible edema.", State.UNMENTIONED),
        ("Severe emphysema.", State.UNMENTIONED),
        (" . ", State.UNMENTIONED),
        ("左侧胸腔积液。", State.UNMENTIONED),
        ("No pneumothorax on CT. 心影增大。", State.UNMENTIONED),
        ("Пневмония.", State.UNMENTIONED),
        ("Πνευμονία.", State.UNMENTIONED),
        ("Naïve lungs — clear at 5 µm², β view.", State.POSITIVE),
    ],
)
def test_no_finding(report, expected):
    assert LABELER.topics[0] == "No Finding"
    assert LABELER.label([report])[0, 0] == expected


@given(st.lists(st.text(), max_size=3))
def test_any_text_gets_fourteen_states(reports):
    states = LABELER.label(reports)
    assert (states.shape, states.dtype) == ((len(reports), 14), np.int8)
    assert np.isin(states, list(State)).all()
