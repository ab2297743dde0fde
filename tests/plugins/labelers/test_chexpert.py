import json
import textwrap
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mrg.core.registry.options import make
from mrg.sdk import State, package_yaml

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
    "lines and lists": [
        *(
            (report, "-Pneumothorax +Pleural Effusion")
            for report in [
                "No pneumothorax\nLarge left pleural effusion",
                "no pneumothorax\r\nlarge effusion",
                "NO PNEUMOTHORAX\nLARGE EFFUSION",
                "NO PNEUMOTHORAX ON THE LEFT\nSMALL EFFUSION.",
                "no pneumothorax today\neffusion",
                "Resolution of the pneumothorax and development of an effusion.",
                "No pneumothorax on either side\nEffusion on the left",
                "- No pneumothorax\n- Moderate left pleural effusion",
                "*no pneumothorax today\n*effusion",
                "• No pneumothorax • effusion",
                "- No pneumothorax - Large effusion",
                "Large effusion - no pneumothorax",
                "1) No pneumothorax 2) Large right effusion",
                "(a) no pneumothorax (b) effusion",
                "1.No pneumothorax 2.Effusion",
                "FINDINGS: No pneumothorax IMPRESSION: Large left pleural effusion",
                "lungs: no pneumothorax pleura: effusion",
                "No pneumothorax Large effusion",
                "No evidence of:\n- pneumothorax\n\nEffusion.",
            ]
        ),
        ("No evidence of:\n- edema\n- fracture", "-Edema -Fracture"),
        ("Negative for: edema, fracture.", "-Edema -Fracture"),
        ("The nodule (image 3) is no longer seen.", "-Lung Lesion"),
    ],
    "forms": [
        *(
            (report, "-Pneumothorax +Pleural Effusion")
            for report in [
                "Pneumothorax: No\nPleural effusion: Yes",
                "Pneumothorax: No Pleural effusion: Yes",
                "effusion: present, pneumothorax: absent",
                "Pneumothorax:\nNone identified.\nEffusion:\nSmall, left.",
                "Pneumothorax - none\nEffusion - small",
                "Pneumothorax? No. Effusion? Yes.",
                "Pneumothorax.....No\nEffusion.....Yes",
                "Pneumothorax\tN\nEffusion\tY",
                "| Pneumothorax | No |\n| Effusion | Yes |",
                "Pneumothorax (-), effusion (+)",
                "Pneumothorax: There is no pneumothorax. Effusion: No change.",
                "PNEUMOTHORAX: No evidence. EFFUSION: none on the right, small on the left.",
            ]
        ),
        ("Consolidation: Present\nPneumothorax: Absent", "+Consolidation -Pneumothorax"),
        ("Edema: equivocal\nFracture: not assessed\nPneumothorax:", "?Edema"),
        ("Lines and tubes: None.\nHeart: Enlarged.", "+Cardiomegaly -Support Devices"),
        ("Cardiac enlargement: no", "-Cardiomegaly"),
        ("INDICATION: pneumonia\nFINDINGS: edema", "+Edema"),
    ],
    "devices": [
        *(
            (report, "-Pneumothorax +Support Devices")
            for report in [
                "No pneumothorax following placement of a right subclavian central line.",
                "No pneumothorax after chest tube placement.",
                "No pneumothorax status post right IJ line placement.",
                "No PTX s/p PPM.",
                "No pneumothorax post line insertion.",
                "No pneumothorax related to the new pacemaker.",
                "No pneumothorax, chest tube in place.",
            ]
        ),
        ("Dobbhoff tip is not seen, extending below the field of view.", "+Support Devices"),
        ("The tip of the feeding tube is not visualized.", "+Support Devices"),
        ("No kinking of the catheter.", "+Support Devices"),
        ("Removal of the ET tube, the NG tube remains.", "+Support Devices"),
        ("The chest tube is no longer seen.", "-Support Devices"),
        ("Small pneumothorax after chest tube removal.", "+Pneumothorax -Support Devices"),
        ("Following removal of the drain there is a pneumothorax.", "+Pneumothorax -Support Devices"),
        ("No cavitation within the consolidation.", "-Lung Lesion +Consolidation"),
        ("No evidence of the earlier pneumothorax.", "-Pneumothorax"),
    ],
    "shorthand and contractions": [
        ("RLL PNA.", "+Pneumonia"),
        ("LLL ATX, no PNA.", "-Pneumonia +Atelectasis"),
        ("No displaced rib fracture, PTX or pleural eff.", "-Pneumothorax -Pleural Effusion -Fracture"),
        ("No pl. eff. or PTX.", "-Pneumothorax -Pleural Effusion"),
        ("Eval for PTX s/p thoracentesis: none seen.", ""),
        ("Rib fx w/o PTX, r/o PNA.", "-Pneumothorax +Fracture"),
        ("Opacity c/f PNA. Neg for CHF.", "+Lung Opacity -Edema ?Pneumonia"),
        ("Opacity, ?pneumonia.", "+Lung Opacity ?Pneumonia"),
        ("We don't see a pneumothorax. There isn’t any effusion.", "-Pneumothorax -Pleural Effusion"),
        ("The effusion hasn't resolved. Edema can't be excluded.", "?Edema +Pleural Effusion"),
        ("The heart isn't enlarged.", "-Cardiomegaly"),
    ],
    "trailing hedges": [
        ("A small left effusion is difficult to exclude.", "?Pleural Effusion"),
        *(
            (f"Pneumonia{hedge}.", "?Pneumonia")
            for hedge in [
                " would be hard to exclude",
                " is impossible to rule out on this film",
                " cannot be excluded with certainty",
                " should be ruled out",
                " remains in the differential",
                " is felt less likely",
                " would also be a consideration",
                " may coexist",
                ", if present, is mild",
                ", possibly",
                ": cannot exclude",
            ]
        ),
        ("Edema is worse and pneumonia cannot be excluded.", "+Edema ?Pneumonia"),
        ("Opacity, for which pneumonia is a concern.", "+Lung Opacity ?Pneumonia"),
        ("The opacity is possible pneumonia.", "+Lung Opacity ?Pneumonia"),
        ("Effusion, now resolved.", "-Pleural Effusion"),
    ],
    "an enlarged heart on CT": [
        ("The size of the heart has increased.", "+Cardiomegaly"),
        ("Cardiac size increased.", "+Cardiomegaly"),
        ("An increased cardiothoracic index is noted.", "+Cardiomegaly"),
        ("CTR is increased.", "+Cardiomegaly"),
    ],
    "other effusions": [
        ("A thin effusion lies in the pericardial sac.", ""),
        ("Pericardial trace effusion.", ""),
        ("A little effusion surrounds the liver.", ""),
    ],
    "late negation": [
        ("Pleural effusion - pleural thickening is not seen.", "-Pleural Effusion -Pleural Other"),
        ("Consolidation, pleural effusion were not found.", "-Consolidation -Pleural Effusion"),
        ("The effusion at the left base, which the last film showed, is not seen today.", "-Pleural Effusion"),
    ],
    "other languages": [("Gran derrame pleural izquierdo con cardiomegalia.", ""), ("Kein Pneumothorax.", "")],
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


@pytest.mark.parametrize("case", [str, str.lower, str.upper])
def test_wrapping_lines_changes_no_label(case):
    report = case(
        "There is no radiographic evidence of focal airspace consolidation, large pleural effusion or pneumothorax. "
        "The previously seen pulmonary edema has resolved. A subtle left lower lobe pneumonia cannot be excluded. "
        "No acute displaced rib fracture is identified. The PICC line is no longer seen. The heart is not enlarged."
    )
    whole, *wrapped = LABELER.label([report, *(textwrap.fill(report, width) for width in range(16, 90))]).tolist()
    assert wrapped == [whole] * len(wrapped)


@pytest.mark.parametrize(
    ("report", "expected"),
    [
        ("Both lungs look clear.", State.POSITIVE),
        ("A pacemaker. No edema or emphysema.", State.POSITIVE),
        ("Possible edema.", State.UNMENTIONED),
        ("Severe emphysema.", State.UNMENTIONED),
        ("Degenerative changes of the spine.", State.UNMENTIONED),
        ("A calcified nodule.", State.UNMENTIONED),
        ("Low lung volumes. Sternotomy wires.", State.POSITIVE),
        ("Gran derrame pleural izquierdo con cardiomegalia.", State.UNMENTIONED),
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


def test_changed_rules_have_a_new_version():
    rules = package_yaml("mrg.plugins.labelers.chexpert", "labels.yaml")
    assert LABELER.rules_version == f"3.{make('extractor', 'lexicon').rules_version}"
    assert f"{zlib.crc32(json.dumps(rules).encode()):08x}" == "2cf5fda9"
