"""Splitting whole reports at their English or Chinese headings, so that a model learns only what it should write."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from mrg.core.contracts.dataset import Problem
from mrg.core.contracts.study import Study
from mrg.core.data.splits import D
from mrg.core.text import counted

SECTIONS = ("findings", "impression")
"""What a model writes, in this order."""
_CONTEXT = ("indication", "comparison", "technique")
_SIGNATURE, _ADDENDUM, _OTHER = "signature", "addendum", "other text"
_HEADINGS = {
    "indication": """indication, indications, clinical indication, clinical indications, history, clinical history,
        patient history, relevant history, clinical information, clinical info, clinical details, clinical data,
        clinical findings, clinical question, clinical diagnosis, clinical impression, reason for exam,
        reason for study, reason for examination, reason for the examination, reason for request,
        reason for referral, reason, hx, clinical statement, clinical notes, clinical context, indication for exam,
        indication for study, indication for examination, symptoms, signs and symptoms, chief complaint,
        admitting diagnosis,
        临床诊断, 临床病史, 病史, 简要病史, 病史摘要, 主诉, 检查目的, 检查原因, 临床资料, 临床信息, 临床表现,
        临床印象, 臨床診斷, 主訴, 檢查目的""",
    "comparison": """comparison, comparisons, comparison study, comparison studies, comparison exam,
        comparison exams, comparison film, prior, priors, prior study, prior studies, prior exam, previous study,
        previous exam, reference exam,
        对比, 比较, 对比检查, 对照, 既往检查, 前片, 對比, 比較""",
    "technique": """technique, techniques, exam, examination, type of examination, procedure, study, protocol,
        views,
        检查方法, 检查技术, 扫描方法, 扫描技术, 技术, 检查项目, 检查名称, 检查部位, 檢查方法, 檢查項目, 檢查部位""",
    "findings": """findings, finding, imaging findings, radiographic findings, observations, description, report,
        narrative, result, results,
        检查所见, 影像所见, 影像学所见, 影像表现, 影像学表现, 影像描述, 检查描述, 超声所见, 超声描述, 放射学表现,
        x线所见, x线表现, ct所见, ct表现, mr所见, mr表现, mri所见, mri表现, 所见, 描述, 檢查所見, 影像所見,
        影像表現, 所見""",
    "impression": """impression, impressions, conclusion, conclusions, opinion, summary, interpretation, assessment,
        diagnosis, final impression, overall impression, recommendation, recommendations,
        诊断意见, 影像诊断, 影像学诊断, 放射学诊断, 诊断印象, 诊断结论, 诊断提示, 检查结论, 检查提示, 检查诊断,
        超声提示, 超声诊断, x线诊断, ct诊断, mr诊断, mri诊断, 印象, 结论, 诊断, 意见, 提示, 建议, 診斷意見,
        影像印象, 影像学印象, 影像意见, 影像学意见, 影像结论, 影像提示, 超声印象, 超声结论, 检查意见, 检查印象,
        影像診斷, 結論, 診斷, 建議""",
    _SIGNATURE: """signed, signature, radiologist, reporting radiologist, attending, attending radiologist,
        resident, dictated, transcribed, workstation, workstation id,
        医师, 医生, 记录员, 记录者, 录入员, 报告人, 审核人,
        报告医师, 报告医生, 审核医师, 审核医生, 诊断医师, 诊断医生, 检查医师, 检查医生, 医师签名, 医生签名, 报告者,
        审核者, 签名, 报告日期, 报告时间, 审核日期, 审核时间, 報告醫師, 審核醫師""",
    _ADDENDUM: "addendum, final addendum, 补充报告, 補充報告",
    _OTHER: """notification, communication, attestation, wet read, final report, end of report, end of impression,
        patient, patient name, name, mrn, dob, accession, accession number, date, exam date, date of exam,
        referring physician,
        姓名, 性别, 年龄, 科室, 住院号, 门诊号, 检查号, 检查日期, 申请医师, 申请医生""",
}


def _key(heading: str) -> str:
    return "".join(heading.lower().replace("(s)", "").replace("&", "and").split()).strip("*_#=-")


_SECTION_OF = {_key(heading): section for section, headings in _HEADINGS.items() for heading in headings.split(",")}
_LONGEST = 40
"""The most characters of a heading."""
_HEADING_END = re.compile(r"(?:[:：]\*{0,2}|[】\]][:：]?|(?P<dash> [-–] ))|(?P<line>$)", re.MULTILINE)
_WORD_START = re.compile(r"(?:[【\[]|\*\*|(?<![\w/]))(?=\w)")
_LINE_OPENING = re.compile(r"[\s#*_=-]*(?:[一二三四五六]、|(?:\d|[IV]{1,3})[.)、] *)?")
_CONJUNCTION = re.compile(r"[/&及与和]|\band\b", re.IGNORECASE)
_LINE_BREAK = re.compile(r"\\\.br\\|_x000D_\n?|<br ?/?>|</(?:p|div)>", re.IGNORECASE)
"""As HL7, Excel and HTML write it."""
_FORMATTING = re.compile(r"</?(?:p|div|span|b|strong|i|em|u)(?: \w+=[^<>]*)?>", re.IGNORECASE)
_SIGNED = re.compile(
    r"(?:^|(?<=\. ))[ \t*]*(?:(?:This report (?:was|has been)|Report) )?(?:(?i:(?:electronically|digitally) (?:signed"
    r"|verified|approved)|(?:signed|dictated|reported|interpreted|transcribed|approved|verified|authori[sz]ed"
    r"|finali[sz]ed) by(?=:| +(?-i:[A-Z_])))|I(?:, [^,\n]+,)? have personally reviewed|/es/ )",
    re.MULTILINE,
)
_NAME = r"[A-Z](?:[\w'-]+|\.)?(?: [A-Z](?:[\w'-]+|\.)?){0,3}"
_SIGN_OFF = re.compile(
    r"(?:(?<=[.。\n]\n)|(?<=[a-z]{2}\. )(?<!Drs\. )(?<!Prof\. ))[ \t]*"
    rf"(?:(?:Dr\.? {_NAME}|{_NAME},? (?:M\.?D\.?|D\.O\.|FRCR|MBBS))"
    r"(?:,? (?:M\.?D\.?|Ph\.?D\.?|FRCR))*[ \t]*$|(?:Read|Reviewed) by:)|^[本此]报告仅供",
    re.MULTILINE,
)
"""A doctor's name alone, or a disclaimer. It ends a report only below the impression's heading."""
_RULES = re.compile(r"^[ \t]*[_=*-]{5,}[ \t]*$", re.MULTILINE)
_PARAGRAPH_END = re.compile(r"\n\s*\n")
_LINE_END = re.compile(r"(?<=[.?。？])[ \t]*\n|\n(?=[ \t]*[A-Z][a-z])")


def section_of(heading: str) -> str | None:
    """Name the section that a heading opens, if it is a known one or joins known ones, as "History/Indication" does."""
    if section := _SECTION_OF.get(_key(heading)):
        return section
    joins = [_SECTION_OF.get(_key(part)) for part in _CONJUNCTION.split(heading)]
    if set(joins) == set(SECTIONS):
        return "impression"
    return joins[0] if len(set(joins)) == 1 or set(joins) <= set(_CONTEXT) else None


class _Heading(NamedTuple):
    start: int
    end: int
    section: str
    opens_sentence: bool


def _headings(text: str) -> Iterator[_Heading]:
    """Yield the known headings, alone on a line or before a colon. Lower case needs both a colon and a new line."""
    for end in _HEADING_END.finditer(text):
        line = text.rfind("\n", 0, end.start()) + 1
        if end["line"] is not None:
            name = text[line : end.start()].strip()
            if len(name) <= _LONGEST and not name[:1].islower() and (section := section_of(name)):
                yield _Heading(line, end.end(), section, True)
            continue
        for word in _WORD_START.finditer(text, max(line, end.start() - _LONGEST), end.start()):
            name, before = text[word.end() : end.start()], text[line : word.start()]
            if section := section_of(name):
                if _LINE_OPENING.fullmatch(before) and not (end["dash"] and name[0].islower()):
                    yield _Heading(line, end.end(), section, True)
                elif not name[-1 if end["dash"] else 0].islower():
                    opens = before.endswith(("  ", "\t")) or before.rstrip().endswith(tuple(".!?。！？；"))
                    yield _Heading(word.start(), end.end(), section, opens or word[0] == "【")
                break


def _parts(text: str) -> list[tuple[str | None, str]]:
    """Cut a report into texts with their sections. The first is what stands above all headings."""
    if not (headings := list(_headings(text))):
        return [(None, text)]
    headings += [_Heading(each.start(), each.start(), _SIGNATURE, True) for each in _SIGNED.finditer(text)]
    concluded = max((each.end for each in headings if each.section == "impression"), default=len(text))
    if (ending := _SIGN_OFF.search(text, concluded)) and text[concluded : ending.start()].strip():
        headings.append(_Heading(ending.start(), ending.start(), _SIGNATURE, True))
    parts: list[tuple[str | None, str]] = []
    section, start = None, 0
    for heading in sorted(headings):
        # Within a sentence, "OTHER FINDINGS:" is a subheading. But findings may lack their last full stop.
        concludes = (section, heading.section) == SECTIONS and text[heading.start - 1].isspace()
        nested = text[heading.start : heading.end].isupper() and not text[start : heading.start].strip()
        inside = section in SECTIONS and not (heading.opens_sentence or concludes or nested)
        amends = section == _ADDENDUM and any(name in SECTIONS for name, _ in parts)
        if heading.start >= start and not inside and not amends:
            parts.append((section, _RULES.sub("", text[start : heading.start]).strip()))
            section, start = heading.section, heading.end
    return [*parts, (section, _RULES.sub("", text[start:]).strip())]


def _first_paragraph(text: str) -> tuple[str, str]:
    """Split off a text's first paragraph or, if there is only one, its first line that is not merely wrapped."""
    found = _PARAGRAPH_END.search(text) or _LINE_END.search(text)
    return (text[: found.start()], text[found.end() :].strip()) if found else (text, "")


def split_report(report: str) -> dict[str, str]:
    """Return a whole report's texts by section, or nothing if it has no headings that set findings or impression apart.

    Findings without a heading are what stands directly above the impression, after any other section's first paragraph.
    """
    report = _FORMATTING.sub("", _LINE_BREAK.sub("\n", report)).replace("\r\n", "\n")
    parts = _parts(report)
    headed = any(section == "findings" and text for section, text in parts)
    texts: dict[str, list[str]] = defaultdict(list)
    last = _OTHER
    for (section, text), following in zip(parts, [*(name for name, _ in parts[1:]), None], strict=True):
        opens_body = not headed and "impression" not in texts and following in ("impression", _SIGNATURE, None)
        if section is None:
            section = "findings" if opens_body and following == "impression" else _OTHER
        elif section in (*_CONTEXT, _OTHER) and (opens_body or last == "findings"):
            text, rest = _first_paragraph(text)
            texts["findings"].append(rest)
        texts[section].append(text)
        last = section if section in SECTIONS else last
    sections = {name: text for name, each in texts.items() if (text := "\n".join(dict.fromkeys(filter(None, each))))}
    if "findings" not in sections and "\n" not in report and "indication" in sections:
        # In one line nothing shows where an indication ends, and findings in it would give the model its answer.
        sections[_OTHER] = "\n".join(filter(None, [sections.get(_OTHER), sections.pop("indication")]))
    return sections if any(name in sections for name in SECTIONS) else {}


def joined(sections: Mapping[Any, str]) -> str:
    """Join findings and impression as a draft's `report` does."""
    return " ".join(filter(None, (sections.get(name) for name in SECTIONS)))


def target_text(report: str, target: str) -> str:
    """Reduce a prior's whole report to what a model with this `data.target` was given in training."""
    sections = split_report(report)
    return sections.get(target) or joined(sections) or report


def with_reports_split(data: D, *, columns: bool = False) -> D:
    """Split the reports of the studies that have no sections of their own, and count what was done in a warning.

    A report becomes its findings and impression. With `columns`, comparison and technique become text columns.
    """
    studies: list[Study] = []
    found, whole = Counter[str](), 0
    for study in data.studies:
        if study.report and not (study.findings or study.impression):
            if sections := split_report(study.report):
                found.update([*sections, "split"])
                kept = {name: sections[name] for name in _CONTEXT[1:] if columns and name in sections}
                study = replace(
                    study,
                    report=joined(sections),
                    findings=sections.get("findings", ""),
                    impression=sections.get("impression", ""),
                    indication=study.indication or sections.get("indication", ""),
                    columns={**kept, **study.columns},
                )
            else:
                whole += 1
        studies.append(study)
    if not found:
        return data

    def listed(names: tuple[str, ...]) -> str:
        return ", ".join(f"{name} ({found[name]:,})" for name in names if found[name]) or "nothing"

    message = (
        f"Split {counted(found['split'], 'report')} at the headings"
        + (f", and left {whole:,} whole, as no heading sets findings or impression apart" if whole else "")
        + f". In the target: {listed(SECTIONS)}. Not in it: {listed((*_CONTEXT, _SIGNATURE, _ADDENDUM, _OTHER))}. "
        "--whole-reports keeps them as written."
    )
    return replace(data, studies=studies, problems=[Problem(message, error=False), *data.problems])
