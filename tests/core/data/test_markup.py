import pytest

from mrg.core.data.loading import load_data
from mrg.core.data.markup import plain_text
from mrg.core.data.report_text import target_text
from mrg.core.data.settings import DataSettings
from tests.support import write_rows


@pytest.mark.parametrize(
    "text",
    [
        "A nodule <5 mm,  and one >1 cm. ",
        "a < b > c, a<b and c>d, a<b>c, <p 0.05>",
        "<s> the <unk> is clear </s> <pad>",
        "R&D; A&E, T1&T2 &notch; {see above} C:\\new\\notes",
    ],
)
def test_plain_text_stays_as_it_is(text):
    assert plain_text(text) == text


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("<ul><li>No effusion</li><li>Pneu<b>mo</b>thorax</li></ul>", "* No effusion\n* Pneumothorax"),
        ("<P CLASS=MsoNormal>A nodule of &lt;&nbsp;5 mm.<o:p></o:p></P>", "A nodule of < 5 mm."),
        ("<p>One <5 mm, one <a centimetre, one >2 cm.</p>", "One <5 mm, one <a centimetre, one >2 cm."),
        ("<b>Lungs:</b> no mass\nHeart: large", "Lungs: no mass\nHeart: large"),
        ("<?xml version='1.0' encoding='gbk'?><html><head><style>p {}</style></head><body>气胸</body></html>", "气胸"),
        ("<html><body><p>Clear.</p></body></html><p>Mass.</p>", "Clear.\n\nMass."),
        ("<table><tr><td>No<br>mass</td><td>Large<br>heart</td></tr></table>", "No\nmass\tLarge\nheart"),
        ("<table><tr><td><p>Mass</p></td><td><p>No</p></td><tr><td>Cyst<td>Yes</table>", "Mass\tNo\nCyst\tYes"),
        ("<p><del>No </del>mass<!-- draft --></p>", "mass"),
        ("<p><s>No </s>mass, <span style='text-decoration: LINE-THROUGH'>no </span>cyst</p>", "mass, cyst"),
        ("<font face=Arial>Effusion: No<br>Mass.</font>", "Effusion: No\nMass."),
        ("<pre><b><u>Effusion: No\nMass.</u></b></pre>", "Effusion: No\nMass."),
        ('<div style="white-space: pre-wrap"><span>Effusion: No\nMass.</span></div>', "Effusion: No\nMass."),
        ("<s>Mass.<br>Cyst.</s>", "Mass.\nCyst."),
        (r"{\rtf1 {\strike No {\b new }}mass, \strike no \strike0 cyst, \deleted\b no \plain gas}", "mass, cyst, gas"),
        (r"{\rtf1{\stylesheet{\s1\strike Old;}}\strike0 Mass\striked1  gone\par\striked0 Cyst}", "Mass\nCyst"),
        ("<font size=2>" * 300 + "Mass.<br>", "Mass."),
        ("&lt;p&gt;Mass &amp;lt; 5 mm.&lt;/p&gt;", "Mass < 5 mm."),
        (
            r"{\rtf1\ansi{\fonttbl{\f0 Arial;}}\f0\b No effusion\b0\par Left pneumothorax\par}",
            "No effusion\nLeft pneumothorax",
        ),
        (r"{\rtf1\ansi\ansicpg936 \'c6\'f8\'d0\'d8 \u233?\u-10179?\u-8704?}", "气胸 é😀"),
        ("Final\n{\\rtf1 Clear.}{\\rtf1 Mass.}\nADDENDUM: Cyst.", "Final\n\nClear.\n\nMass.\n\nADDENDUM: Cyst."),
        (r"{\rtf1 {\b Clear.}} Mass.\par}", "Clear. Mass."),
        (r"{\rtf1 {\b Clear.}\par Cut sho", "Clear.\nCut sho"),
        (r"{\E\rtf1 Clear.\E\par Mass.}", "Clear.\nMass."),
        (r"Clear.\nMass.\r\nIMPRESSION: Cyst.", "Clear.\nMass.\nIMPRESSION: Cyst."),
        ("Clear.\\.br\\Mass._x000D_\nCyst.", "Clear.\nMass.\nCyst."),
    ],
)
def test_markup_is_converted_without_loss(marked, expected):
    assert plain_text(marked) == expected == plain_text(expected)


def test_headings_in_a_table_are_read():
    rows = [("History", "Cough."), ("Findings", "Mass."), ("Impression", "As above.")]
    report = "".join(f"<tr><td><b>{heading}</b></td><td>{text}</td></tr>" for heading, text in rows)
    assert target_text(f"<table>{report}</table>", "auto") == "Mass. As above."


def test_every_text_of_a_study_is_converted_and_an_unreadable_one_is_its_error(tmp_path):
    texts = {"findings": "<p>Mass.</p>", "impression": r"{\rtf1 Cyst.}", "indication": "<i>Cough.</i>"}
    rows = [{"study_id": "good", **texts}, {"study_id": "deep", **texts, "findings": "<div>" * 3000 + "Mass."}]
    settings = DataSettings(target="both", split_reports=False)
    data = load_data(write_rows(tmp_path / "m.csv", rows), settings, images=False)
    assert (data.studies[0].report, data.studies[0].indication) == ("Mass. Cyst.", "Cough.")
    assert [(each.study, "too deeply" in each.message) for each in data.problems] == [("deep", True)]
