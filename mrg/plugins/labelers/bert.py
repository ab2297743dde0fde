"""Reading reports with a frozen BERT, for CheXbert and BERTScore."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal

import torch
from torch import Tensor

from mrg.sdk import MrgError

Device = Literal["cpu", "cuda"]

_BATCH, _MAX_TOKENS = 16, 512


def place(model: Any, device: Device) -> Any:
    """Move a model to the device, in evaluation mode."""
    if device == "cuda" and not torch.cuda.is_available():
        raise MrgError("CUDA is not available. Set the option 'device' to cpu.")
    return model.to(device).eval()


@torch.no_grad()
def token_states(model: Any, tokenizer: Any, texts: Sequence[str], layer: int) -> Iterator[tuple[int, Tensor, Tensor]]:
    """Yield for each text, shortest first, its position, its states [token, width], and which tokens are words."""
    order = sorted(range(len(texts)), key=lambda position: len(texts[position]))
    for begin in range(0, len(order), _BATCH):
        positions = order[begin : begin + _BATCH]
        batch = tokenizer(
            [texts[position] for position in positions],
            padding=True,
            truncation=True,
            max_length=min(_MAX_TOKENS, model.config.max_position_embeddings),
            return_special_tokens_mask=True,
            return_tensors="pt",
        )
        ids, mask = batch["input_ids"].to(model.device), batch["attention_mask"].to(model.device)
        states = model(input_ids=ids, attention_mask=mask, output_hidden_states=True).hidden_states[layer].cpu()
        for row, position in enumerate(positions):
            real = batch["attention_mask"][row].bool()
            yield position, states[row, real], batch["special_tokens_mask"][row, real] == 0
