"""Reports and notes as other systems write them."""

from pydicom import Dataset, uid

from mrg.core.data.report_text import target_of
from mrg.pacs.reports import read_sections


def narrative(sr, target):
    return target_of(read_sections(sr), target)


def dataset(**attributes):
    made = Dataset()
    made.update(attributes)
    return made


def code(value, meaning="Unbekannt"):
    return [dataset(CodeValue=value, CodingSchemeDesignator="DCM", CodeMeaning=meaning)]


def item(value, meaning, content, *children, relation="CONTAINS", **attributes):
    """A text, a code (a pair), a length in mm, or a container of items (a list)."""
    if isinstance(content, str):
        kind = {"ValueType": "TEXT", "TextValue": content}
    elif isinstance(content, tuple):
        kind = {"ValueType": "CODE", "ConceptCodeSequence": code(*content)}
    elif isinstance(content, list):
        kind, children = {"ValueType": "CONTAINER"}, [*children, *content]
    else:
        measured = dataset(NumericValue=str(content), MeasurementUnitsCodeSequence=code(attributes.pop("unit", "mm")))
        kind = {"ValueType": "NUM", "MeasuredValueSequence": [measured]}
    kind |= {"ContentSequence": list(children)} if children else {}
    return dataset(RelationshipType=relation, ConceptNameCodeSequence=code(value, meaning), **kind | attributes)


def report(*items, title="18748-4", **attributes):
    titled = code(title) if isinstance(title, str) else code(*title)
    usual = {"SOPClassUID": uid.BasicTextSRStorage, "Modality": "SR", "ConceptNameCodeSequence": titled}
    return dataset(ContentSequence=list(items), **usual | attributes)


def citing(*uids, **attributes):
    """The hierarchical reference to some instances."""
    cited = [dataset(ReferencedSOPInstanceUID=each, **attributes) for each in uids]
    return [dataset(ReferencedSeriesSequence=[dataset(ReferencedSOPSequence=cited)])]


def rejection(*uids, title="113037", **attributes):
    note = {"SOPClassUID": uid.KeyObjectSelectionDocumentStorage, "Modality": "KO"}
    return report(title=title, CurrentRequestedProcedureEvidenceSequence=citing(*uids), **note | attributes)
