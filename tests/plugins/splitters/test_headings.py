"""Whole reports, as reporting systems export them. Every name and number is invented."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mrg.core.data.report_text import split_report, target_text


@pytest.mark.parametrize(
    "report",
    [
        "INDICATION: Cough.\nCOMPARISON: None.\nFINDINGS: Clear.\nIMPRESSION: Normal.\nSigned by Ann Lee, MD",
        "Clinical history: Cough. Technique: PA. Findings: Clear. Conclusion: Normal. Dictated by Ann Lee.",
        "HISTORY: Cough. COMPARISON: None FINDINGS: Clear. IMPRESSION: Normal.",
        "St Elsewhere\nMRN: 1\n\nReason for exam\nCough.\n\nFindings\nClear.\n\nImpression\nNormal.\n\nEND OF REPORT",
        "**Indication:** Cough.\n**Findings:** Clear.\n## Impression(s):\nNormal.",
        "IMPRESSION - Normal.\nINDICATION - Cough.\nFINDINGS - Clear.\nThis report was electronically signed on 1/2/24",
        "INDICATION: Cough.\n\nClear.\n\nIMPRESSION: Normal.",
        "INDICATION: Cough.\nCOMPARISON: None.\nClear.\nIMPRESSION: Normal.",
        "Clear.\nIMPRESSION: Normal.\nHISTORY: Cough.",
        "HISTORY: Cough.\nFINDINGS:\nComparison: None.\nClear.\nIMPRESSION: Normal.\nADDENDUM:\nIMPRESSION: Called.",
        "临床诊断：Cough.\n检查方法：胸部正位\n影像表现：Clear.\n诊断意见：Normal.\n报告医师：李明 审核医师：王芳",
        "<clinical_history>Cough.</clinical_history><FINDINGS>Clear.</FINDINGS><impression>Normal.</impression>",
        "【临床病史】Cough.【检查所见】Clear.【印象】Normal.",
        "Clinical History/Indication: Cough.\nFindings: Clear.\nImpression and Recommendation: Normal.",
        "INDICATION FOR EXAM: Cough.\nFindings - Clear.\nImpression - Normal.\n__________\nWorkstation ID: R12",
        "1. INDICATION: Cough.\n2. FINDINGS: Clear.\n3. IMPRESSION: Normal.\nFinalized by Ann Lee on 1/2/24",
        "IMPRESSION: Normal.\nNARRATIVE: HISTORY: Cough.\nFINDINGS: Clear.",
        "HISTORY: Cough.\r\nFINDINGS: Clear.\r\nIMPRESSION: Normal.\r\n\r\nAnn B. Lee, M.D.\r\nStaff radiologist",
        "History: Cough. Findings: Clear. Impression: Normal. Dr. Ann Lee, MD",
        r"HISTORY: Cough.\.br\FINDINGS: Clear.\.br\IMPRESSION: Normal.\.br\/es/ ANN LEE",
        "HISTORY: Cough._x000D_\nFINDINGS: Clear._x000D_\nIMPRESSION: Normal._x000D_\nRead by: Ann Lee",
        '<p class="a"><b>HISTORY:</b> Cough.</p><p><b>FINDINGS:</b> Clear.<br><b>IMPRESSION:</b> Normal.</p>',
        "病史：Cough.\n超声所见：Clear.\n超声印象及建议：Normal.\n本报告仅供临床参考\n记录员：王芳",
    ],
)
def test_the_usual_forms_give_the_same_sections(report):
    found = split_report(report)
    assert [found.get(name) for name in ("indication", "findings", "impression")] == ["Cough.", "Clear.", "Normal."]


@pytest.mark.parametrize(
    "findings",
    [
        "LUNGS: Clear.\nHEART: Normal.\nOTHER FINDINGS: None.",
        "Additional findings: a nodule. In comparison: larger. On Lateral Views: none.",
        "No change since the\nprevious\nstudy as\nreported by the patient.",
        "The nodule is larger than on the\nprior study\nand the heart is normal.",
        "A nodule <5 mm, and one >1 cm. Compared with the\nprior study - unchanged. Its Summary - none.",
        "Effusion: small.\nPrevious: None.\nContrast: None.",
        "肝内见低回声，提示：囊肿。大小比较：同前。",
    ],
)
def test_what_only_looks_like_a_heading_stays_in_the_findings(findings):
    assert split_report(f"FINDINGS: {findings}\nIMPRESSION: Normal.") == {"findings": findings, "impression": "Normal."}


@pytest.mark.parametrize(
    "impression",
    [
        "Pneumothorax. Discussed with\nDr. Lee\nat noon.",
        "Pneumothorax.\nDr. Lee was told at noon.\nNo effusion.",
        "1. Pneumothorax.\n2. Right Lower Lobe Pneumonia",
    ],
)
def test_what_only_looks_like_a_signature_stays_in_the_impression(impression):
    assert split_report(f"FINDINGS: Clear.\nIMPRESSION: {impression}")["impression"] == impression


@pytest.mark.parametrize(
    "history",
    [
        "74-year-old woman with cancer and a left pleural effusion after\nthoracentesis. Evaluate for pneumothorax.",
        "Fall from a ladder. Rib fracture. Known large hiatal hernia. Works in a quarry.",
        "Cough for two weeks\nFever\nOn warfarin for atrial fibrillation\n?pneumonia",
        "1. Cough.\n2. Fever for 3 days.\n3. Rule out pneumonia.",
        "Shortness of\nbreath and chest\npain since Monday.",
        "Mr. Abbott is a 60 y.o. man seen by Dr. Lee. Outside CT shows a liver lesion.",
        "Follow-up. A 6 mm nodule was noted on prior CT. Right pleural effusion on an outside film.",
        "Fell from a ladder. There is pain over the left ribs. He is on warfarin.",
        "Patient de 65 ans, toux fébrile depuis trois jours.\nRecherche de foyer.",
        "咳嗽3天，发热1天。既往肺结核病史。",
    ],
)
def test_a_well_formed_report_gives_a_clean_target_and_indication(history):
    report = f"""Mercy General Hospital
Department of Radiology
Patient Name: DOE, JANE   MRN: 1234567   DOB: 01/02/1950

EXAM: CT Chest Pulmonary Embolism

CLINICAL HISTORY: {history}

TECHNIQUE: Helical CT of the chest was performed from the thoracic inlet through
the adrenal glands after 80 mL of Omnipaque 350. Coronal and sagittal reformats
were generated.

Automated exposure control was used for dose reduction.

COMPARISON: There are no prior studies available.

FINDINGS: Clear.

IMPRESSION: Normal.

NOTIFICATION: The findings were discussed with Dr. Ray by telephone at 10:21 AM.

Dictated by: Ann Lee, MD on 3/4/2024 11:00 AM
I have personally reviewed the images and agree with the above report.
Electronically signed by: Bob Stone, MD
Attending Radiologist
This report was generated using voice recognition software."""
    assert (target_text(report, "auto"), split_report(report)["indication"]) == ("Clear. Normal.", history)


@pytest.mark.parametrize(
    "above",
    [
        "UNDERLYING MEDICAL CONDITION:\n 70 year old man with pulmonary edema\nREASON FOR THIS EXAMINATION:\n eval",
        "INDICATION: Found down.\n\nPMH: HIV, cirrhosis.\n",
        "COMPARISON: CT chest 3/4/20, which showed a pneumothorax.",
        "Technique: There are 2 views of the chest.",
    ],
)
def test_what_was_known_beforehand_is_no_finding(above):
    assert target_text(f"{above}\nFINDINGS: Clear.", "auto") == "Clear."


@pytest.mark.parametrize(
    ("above", "finding"),
    [
        ("COMPARISON: ", "Worse than yesterday."),
        ("COMPARISON: ", "CT showed a small pneumothorax, now large."),
        ("TECHNIQUE: ", "CT chest showed a pneumothorax."),
        ("HISTORY: Pain. ", "Right pneumothorax, absent on prior CT."),
        ("HISTORY: Pain. ", "There is a left rib fracture."),
        ("HISTORY: Pain. ", "There is left breast swelling."),
    ],
)
def test_a_change_or_a_present_finding_above_the_findings_stays(above, finding):
    assert finding in target_text(f"{above}{finding}\nFINDINGS: Clear.", "auto")


def test_a_wrapped_history_and_technique_stay_apart_from_findings_without_a_heading():
    history = "67-year-old man with cough and fever for three days, who was\ntreated. Evaluate for pneumonia."
    technique = "Axial images of the chest were obtained without\nintravenous contrast. Coronal reformats were made."
    found = split_report(f"INDICATION: {history}\nTECHNIQUE: {technique}\nAzygos lobe.\nIMPRESSION: Normal.")
    assert found == {"indication": history, "technique": technique, "findings": "Azygos lobe.", "impression": "Normal."}


@pytest.mark.parametrize("below", ["\nCOMPARISON: None.\n", "\n\n"])
def test_a_historys_own_line_is_trusted_where_unheaded_findings_stand_further_down(below):
    found = split_report(f"HISTORY: Cough. Keeps pigeons.{below}The lungs are clear.\nIMPRESSION: Normal.")
    assert (found["indication"], found["findings"]) == ("Cough. Keeps pigeons.", "The lungs are clear.")


def test_findings_without_a_full_stop_do_not_run_into_the_impression():
    assert target_text("FINDINGS: no effusion IMPRESSION: pneumothorax", "both") == "no effusion\npneumothorax"


def test_chinese_in_one_line_and_a_recommendation():
    found = split_report("病史：咳嗽。检查所见：双肺纹理清晰。诊断意见：未见异常。建议：随访。报告医师：李明")
    assert found == {
        "indication": "咳嗽。",
        "findings": "双肺纹理清晰。",
        "impression": "未见异常。\n随访。",
        "signature": "李明",
    }


def test_findings_never_pass_for_the_indication():
    for report in (
        "INDICATION: Cough. The lungs are clear. IMPRESSION: Normal.",
        "History: Cough. The lungs are clear.",
    ):
        assert [split_report(report)[name] for name in ("indication", "findings")] == ["Cough.", "The lungs are clear."]
    assert split_report("HISTORY: Cough.\nSevere lung disease.\nIMPRESSION: As above.")["indication"] == "Cough."
    for report in ("HISTORY: Cough; large mass.\nIMPRESSION: New.", "HISTORY: Cough. Left mass.\nFINDINGS: New."):
        assert "mass" in target_text(report, "auto") and "mass" not in split_report(report)["indication"]
    assert split_report("Clear.\nSigned by Ann Lee") == {}


@given(
    st.lists(st.sampled_from(["FINDINGS:", "Impression:", "HISTORY:", "ADDENDUM:", "印象：", "\n", "\n\n", ". ", "x"]))
)
def test_no_text_is_lost_or_repeated(pieces):
    numbered = [f" w{n}w " if piece == "x" else piece for n, piece in enumerate(pieces)]
    if found := split_report("".join(numbered)):
        assert all(" ".join(found.values()).count(piece.strip()) == 1 for piece in numbered if "w" in piece)
