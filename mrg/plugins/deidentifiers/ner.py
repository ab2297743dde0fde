"""A named-entity model from the Hugging Face hub as a de-identifier."""

from collections.abc import Collection, Sequence
from functools import cached_property
from typing import Annotated, Any

from pydantic import Field

from mrg.plugins.deidentifiers.names import WORD, word_lists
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
        filled = [text for text in texts if text.strip()]
        entities = dict(zip(filled, self._pipeline(filled) if filled else (), strict=True))
        return [
            [
                Identifier(entity["start"], entity["end"], "name")
                for entity in entities.get(text, ())
                if entity["entity_group"] in self._labels and not _is_medical(text, entity["start"], entity["end"])
            ]
            for text in texts
        ]


def _is_medical(text: str, start: int, end: int) -> bool:
    """Tell whether an entity is an eponym or a word that is never a name, or stands before a word such as `sign`."""
    lists, following = word_lists(), WORD.match(text, end + 1)
    parts = {part.lower() for word in WORD.findall(text[start:end]) for part in word.split("-")}
    return (bool(parts) and parts <= lists.eponyms | lists.never) or (
        following is not None and following[0].lower() in lists.heads
    )
