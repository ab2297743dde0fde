"""A named-entity model from the Hugging Face hub as a de-identifier."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import Annotated, Any

from pydantic import Field

from mrg.plugins.deidentifiers.extent import before_medicine, is_link
from mrg.plugins.deidentifiers.passage import Passage
from mrg.sdk import Deidentifier, Identifier, MrgError

_BATCH, _OVERLAP = 16, 32


class HubNer(Deidentifier):
    """Finds people's names with a token-classification model. List it beside `rules`, which finds the other kinds.

    Eponyms are kept. The model is not stored with a run, which needs it again to draft.

    name: a hub repository or a local folder.
    labels: the model's entity types that are names.
    """

    def __init__(
        self, *, name: str = "dslim/bert-base-NER", labels: Annotated[tuple[str, ...], Field(min_length=1)] = ("PER",)
    ) -> None:
        self._name, self._labels = name, labels

    @cached_property
    def _pipeline(self) -> Any:
        import transformers

        from mrg.plugins.hub import load_model, load_part

        model = load_model(transformers.AutoModelForTokenClassification, self._name)
        offered = sorted({label.split("-", 1)[-1] for label in model.config.id2label.values()} - {"O"})
        if unknown := [label for label in self._labels if label not in offered]:
            raise MrgError(
                f"'{self._name}' has no entity type '{unknown[0]}'. Set 'labels' to some of: {', '.join(offered)}."
            )
        tokenizer = load_part(transformers.AutoTokenizer, self._name)
        tokenizer.model_max_length = min(
            tokenizer.model_max_length, getattr(model.config, "max_position_embeddings", 512)
        )
        settings = {"aggregation_strategy": "first", "stride": _OVERLAP, "batch_size": _BATCH, "device": "cpu"}
        return transformers.pipeline("token-classification", model, tokenizer=tokenizer, **settings)

    def find(self, texts: Sequence[str], known: Collection[str], words: Collection[str]) -> list[list[Identifier]]:
        """Return the people that the model finds, without the eponyms and medical words among them."""
        passages = [Passage(text) for text in texts]
        filled = [passage.text for passage in passages if passage.text.strip()]
        entities = dict(zip(filled, self._pipeline(filled) if filled else (), strict=True))
        return [
            [
                passage.original(name)
                for entity in entities.get(passage.text, ())
                if entity["entity_group"] in self._labels
                for name in _names(passage, entity["start"], entity["end"])
            ]
            for passage in passages
        ]


def _names(passage: Passage, start: int, end: int) -> Iterator[Identifier]:
    """Yield the part of an entity that is a person's name, if any is."""
    first, last = passage.index(start), passage.index(end) - 1
    if first > last:  # Chinese has no words to look up.
        if not passage.text[start:end].isascii():
            yield Identifier(start, end, "name")
        return
    has_given_name = first < last and passage.words[first].entry.given
    if any(passage.is_eponym(index, last, cued=has_given_name) for index in range(first, last + 1)):
        return
    parts = [index for index in range(first, last + 1) if not _is_word(passage, index)]
    entries = [passage.words[index].entry for index in parts if not is_link(passage, index)]
    is_whole_name = len(entries) > 1 and entries[0].given
    if is_whole_name or any(not (entry.ordinary or entry.eponym) for entry in entries):
        yield Identifier(passage.words[parts[0]].start, passage.words[parts[-1]].end, "name")


def _is_word(passage: Passage, index: int) -> bool:
    entry = passage.words[index].entry
    if is_link(passage, index):
        return False
    return (entry.ordinary and not entry.name) or (
        (entry.ordinary or entry.wordlike) and before_medicine(passage, index)
    )
