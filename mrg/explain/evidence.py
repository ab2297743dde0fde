"""Heat maps of where a voting retriever finds each topic."""

import torch

from mrg.core.batching.samples import Sample
from mrg.core.contracts.memory import Memory
from mrg.core.contracts.retriever import VotingRetriever
from mrg.core.modeling.retrieval import RetrievalIndex
from mrg.core.prediction.predictor import Predictor

CAPTION = "Evidence for the topic"


def evidence(predictor: Predictor, sample: Sample) -> Memory | None:
    """Return each patch's evidence for each topic, as a batch of one, or None if the retriever gives no gradients."""
    retriever, bank = predictor.retriever, predictor.bank
    if not (isinstance(retriever, VotingRetriever) and bank and sample.images_read):
        return None
    if (gradients := retriever.gradients(sample.exam, RetrievalIndex([sample], bank))) is None:
        return None
    features = torch.stack([each.float() for each in bank.provider.features(sample.images_read)])
    centred = features - features.mean(1, keepdim=True)
    # An embedding holds each channel once for each way of pooling.
    by_channel = gradients.cpu().unflatten(1, (-1, features.shape[-1])).sum(1)
    scores = torch.einsum("tc,vpc->tvp", by_channel, centred).relu()
    present = torch.tensor([image is not None for image in sample.images])
    values = scores.new_zeros(len(scores), len(present), scores.shape[-1])
    values[:, present] = scores
    return Memory(values[None, ..., None], present[:, None].expand_as(values)[None], ("topic", "view", "patch"))
