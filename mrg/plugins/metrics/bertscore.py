"""BERTScore (Zhang et al., ICLR 2020), without idf weights or rescaling."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import transformers
from numpy.typing import NDArray
from pydantic import PositiveInt
from torch import Tensor
from torch.nn.functional import normalize

from mrg.plugins.hub import load_model, load_part
from mrg.plugins.labelers.bert import Device, place, token_states
from mrg.sdk import Metric, MrgError, Scale, Study

# The layers that the bert-score package uses.
_LAYERS = {
    "roberta-large": 17,
    "roberta-base": 10,
    "bert-base-uncased": 9,
    "bert-base-multilingual-cased": 9,
    "distilbert-base-uncased": 5,
}


class BertScore(Metric):
    """Matches each token with the most similar one of the other text. The model and layer are part of the name.

    model: a Hugging Face repository or a folder.
    layer: the layer whose states are compared. By default the bert-score package's, for its commonest models.
    """

    raw = True

    def __init__(
        self, *, model: str = "FacebookAI/roberta-large", layer: PositiveInt | None = None, device: Device = "cpu"
    ) -> None:
        name = Path(model).name
        if layer is None and name not in _LAYERS:
            raise MrgError(f"BERTScore knows the usual layer of {', '.join(_LAYERS)}. Give 'layer' for '{model}'.")
        self._name, self._layer, self._device = model, layer or _LAYERS[name], device
        self.scores = {f"bertscore/{name}-{self._layer}/{key}": Scale(low=-1) for key in ("precision", "recall", "f1")}
        self._known: dict[str, tuple[Tensor, Tensor]] = {}

    def fit(self, train: Sequence[Study]) -> None:
        self._tokenizer = load_part(transformers.AutoTokenizer, self._name)
        self._model = place(load_model(transformers.AutoModel, self._name), self._device)
        if self._layer > (layers := self._model.config.num_hidden_layers):
            raise MrgError(f"BERTScore cannot read layer {self._layer}: '{self._name}' has {layers}.")

    def _read(self, texts: Sequence[str]) -> None:
        """Encode the texts that are new, and forget all others. The shuffled control asks for the same ones again."""
        self._known = {text: self._known[text] for text in texts if text in self._known}
        new = [text for text in dict.fromkeys(texts) if text not in self._known]
        # The space makes RoBERTa read a first word as it reads any other.
        spaced = [f" {text.strip()}".rstrip() for text in new]
        for position, states, words in token_states(self._model, self._tokenizer, spaced, self._layer):
            self._known[new[position]] = normalize(states, dim=-1), words

    def _score(self, report: str, reference: str) -> list[float]:
        (given, given_words), (wanted, wanted_words) = self._known[report], self._known[reference]
        if not (given_words.any() and wanted_words.any()):
            return [0.0, 0.0, 0.0]
        # As in the package, a word may match a special token, but special tokens are not themselves scored.
        similarity = (given @ wanted.T).clamp(-1, 1)
        precision = similarity[given_words].amax(1).mean().item()
        recall = similarity[:, wanted_words].amax(0).mean().item()
        return [precision, recall, 2 * precision * recall / (precision + recall) if precision * recall > 0 else 0.0]

    def statistics(self, reports: Sequence[str], references: Sequence[str]) -> NDArray[np.float64]:
        self._read([*reports, *references])
        return np.array([self._score(*pair) for pair in zip(reports, references, strict=True)])
