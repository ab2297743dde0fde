"""CheXbert (Smit et al., EMNLP 2020): BERT, and a linear head on its first token for each finding."""

import pickle
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import nn

from mrg.plugins.hub import load_part
from mrg.plugins.labelers.bert import Device, place, token_states
from mrg.sdk import Labeler, MrgError, State, Study

# In the order of the checkpoint's heads. The last has the first two classes only.
_FINDINGS = (
    *("Enlarged Cardiomediastinum", "Cardiomegaly", "Lung Opacity", "Lung Lesion", "Edema", "Consolidation"),
    *("Pneumonia", "Atelectasis", "Pneumothorax", "Pleural Effusion", "Pleural Other", "Fracture"),
    *("Support Devices", "No Finding"),
)
_CLASSES = (State.UNMENTIONED, State.POSITIVE, State.NEGATIVE, State.UNCERTAIN)


def _locate(checkpoint: str) -> Path:
    if (path := Path(checkpoint).expanduser()).is_file():
        return path
    # A name that could be a mistyped path is not sent to the hub.
    if not (match := re.fullmatch(r"hf://([\w.-]+/[\w.-]+)/(.+)", checkpoint)):
        raise MrgError(f"There is no CheXbert checkpoint '{checkpoint}'. Give a file, or hf://OWNER/NAME/FILE.")
    try:
        return Path(hf_hub_download(match[1], match[2]))
    except Exception as error:  # The hub's client has many kinds, and its HTTP library more.
        raise MrgError(
            f"CheXbert's checkpoint {checkpoint} could not be downloaded ({type(error).__name__}). Check the name "
            "and the network, or give a local file as the option 'checkpoint'."
        ) from error


def _read(path: Path) -> dict[str, Any]:
    try:
        state: Any = load_file(path) if path.suffix == ".safetensors" else torch.load(path, "cpu", weights_only=True)
        return {key.removeprefix("module."): value for key, value in state.get("model_state_dict", state).items()}
    except (SafetensorError, pickle.UnpicklingError, RuntimeError, EOFError, LookupError, AttributeError) as error:
        raise MrgError(
            f"{path} cannot be read as plain weights. It is damaged, or holds Python objects, which are never "
            "loaded. Save its state dict alone."
        ) from error


class ChexbertLabeler(Labeler):
    """The 14 CheXpert findings in English chest X-ray reports, from CheXbert's weights. It reads 512 tokens.

    checkpoint: a file, or hf://OWNER/NAME/FILE on the Hugging Face hub.
    base: the repository or folder with BERT's configuration and tokenizer.
    """

    topics = _FINDINGS

    def __init__(self, *, checkpoint: str, base: str = "google-bert/bert-base-uncased", device: Device = "cpu") -> None:
        self._checkpoint, self._base, self._device = checkpoint, base, device

    def fit(self, train: Sequence[Study]) -> None:
        state = _read(_locate(self._checkpoint))
        self._tokenizer = load_part(transformers.AutoTokenizer, self._base)
        config = load_part(transformers.BertConfig, self._base)
        config._attn_implementation = None  # A configuration could name a kernel to download and run.
        bert = transformers.BertModel(config, add_pooling_layer=False)
        self._heads = nn.ModuleList(nn.Linear(config.hidden_size, classes) for classes in [4] * 13 + [2])
        used = {key: value for key, value in state.items() if not re.search(r"\.pooler\.|\.position_ids$", key)}
        try:
            nn.ModuleDict({"bert": bert, "linear_heads": self._heads}).load_state_dict(used)
        except RuntimeError as error:
            raise MrgError(
                f"'{self._checkpoint}' is not a CheXbert checkpoint for '{self._base}'. Check both options. "
                f"The cause: {' '.join(str(error).split())[:200]}"
            ) from error
        self._bert = place(bert, self._device)

    @torch.no_grad()
    def label(self, reports: Sequence[str]) -> NDArray[np.int8]:
        labels = np.full((len(reports), len(self.topics)), State.UNMENTIONED, dtype=np.int8)
        for position, states, _ in token_states(self._bert, self._tokenizer, reports, -1):
            labels[position] = [_CLASSES[int(head(states[0]).argmax())] for head in self._heads]
        return labels
