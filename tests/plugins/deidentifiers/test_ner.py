"""The de-identifier that runs a named-entity model."""

import pytest

from mrg.core.registry.discovery import installed
from mrg.plugins.deidentifiers.ner import HubNer
from mrg.sdk import MrgError
from mrg.testing.conformance.cases import outcomes, verdict
from tests.plugins.deidentifiers.texts import cases, cleaned


@pytest.mark.downloads
def test_a_named_entity_model_finds_a_name_without_a_cue_and_keeps_eponyms():
    ner, long = HubNer(), "The lungs are clear. " * 110
    texts = f"{long}Lindqvist took the film to Mary.", "A Swan-Ganz catheter and Kerley lines."
    assert cleaned(*texts, plugin=ner) == [f"{long}___ took the film to ___.", texts[1]]
    eponyms = cases("medicine.txt")[:40]
    assert cleaned(*eponyms, plugin=ner) == eponyms
    with pytest.raises(MrgError, match="no entity type 'PERSON'"):
        cleaned("Text.", plugin=HubNer(labels=("PERSON",)))


@pytest.mark.downloads
def test_the_named_entity_model_passes_the_kit():
    assert verdict(list(outcomes(installed().find("deidentifier", "hub-ner"), {}, None))) == "passed"
