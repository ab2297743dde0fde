"""Reports as other systems write them."""

from pydicom import Dataset, uid


def dataset(**attributes):
    made = Dataset()
    made.update(attributes)
    return made


def code(value, meaning="Unbekannt"):
    return [dataset(CodeValue=value, CodingSchemeDesignator="DCM", CodeMeaning=meaning)]


def item(value, meaning, content, relation="CONTAINS"):
    """A text, or a container of items."""
    kind = {"ValueType": "TEXT", "TextValue": content}
    kind = kind if isinstance(content, str) else {"ValueType": "CONTAINER", "ContentSequence": content}
    return dataset(RelationshipType=relation, ConceptNameCodeSequence=code(value, meaning), **kind)


def report(*items, title="18748-4", **attributes):
    usual = {"SOPClassUID": uid.BasicTextSRStorage, "Modality": "SR", "ConceptNameCodeSequence": code(title)}
    return dataset(ContentSequence=list(items), **usual | attributes)
