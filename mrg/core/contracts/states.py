"""Classifying topics into two states (absent, present) or all four of `State`."""

from torch import Tensor
from torch.nn.functional import cross_entropy

from mrg.core.contracts.study import State


def state_classes(labels: Tensor, states: int) -> Tensor:
    """Turn `State` values into classes. With two, uncertain counts as present and unmentioned as absent."""
    if states == 2:
        return ((labels == State.POSITIVE) | (labels == State.UNCERTAIN)).long()
    return labels.long()


def state_loss(logits: Tensor, labels: Tensor, weights: Tensor | None = None) -> Tensor:
    """Average the cross entropy of logits [batch, topic, states], with optional `weights` [topic, states]."""
    classes = state_classes(labels, logits.shape[-1])
    if weights is None:
        return cross_entropy(logits.flatten(0, 1), classes.flatten())
    return (cross_entropy(logits.mT, classes, reduction="none") * weights.T.gather(0, classes)).mean()


def presence(probabilities: Tensor) -> Tensor:
    """Return the probability of positive or uncertain, from probabilities [..., states]."""
    return probabilities[..., State.POSITIVE : State.UNCERTAIN + 1].sum(-1)
