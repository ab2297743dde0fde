"""The CPU's shortcuts, each against the plain calculation, in its results and its gradients."""

import pytest
import torch
from torch import nn
from torch.testing import assert_close

from mrg.plugins.encoders.bilstm import BiLstmEncoder
from mrg.plugins.fusions.standardise import Standardiser
from mrg.plugins.layers import Attention, FastDropout, UnpaddedKeys
from mrg.plugins.transformer import TextTransformer
from tests.support import memory, setup


def assert_same(found, expected, leaves):
    assert_close(found, expected)
    direction = torch.randn_like(expected)
    gradients = (torch.autograd.grad(result, leaves, direction) for result in (found, expected))
    assert_close(*gradients, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("p", [0.1, 0.5, 0.9])
def test_dropout_drops_its_share_independently_and_keeps_the_mean(p):
    torch.manual_seed(0)
    dropout, ones = FastDropout(p), torch.ones(50_001, 4)
    result = dropout(ones)
    assert result.unique().tolist() == pytest.approx([0, 1 / (1 - p)], rel=1e-3)
    assert (result == 0).float().mean(0).tolist() == pytest.approx([p] * 4, abs=0.01)
    assert_close(result.T.corrcoef(), torch.eye(4), atol=0.02, rtol=0)
    assert not torch.equal(dropout(ones), result)
    torch.manual_seed(0)
    assert torch.equal(dropout(ones), result) and torch.equal(dropout.eval()(ones), ones)


def test_attention_without_the_padding_is_the_same():
    torch.manual_seed(0)
    mha, queries = Attention(8, 6, heads=2), torch.randn(4, 5, 8, requires_grad=True)
    values, mask = memory(["token"], 4, 120, 6, holes=[(0, slice(10, 90)), 1, (3, slice(1, None))]).flat()
    unpadded, padded = mha.project_unpadded(values.requires_grad_(), mask), mha.project(values, mask)
    assert isinstance(unpadded, UnpaddedKeys)
    rows = torch.tensor([3, 1, 0])
    assert_close(mha(queries[rows], unpadded.rows(rows)), mha(queries, padded)[rows])
    assert_same(mha(queries, unpadded), mha(queries, padded), [queries, values, *mha.parameters()])


def test_the_bilstm_reads_long_texts_in_stretches_as_it_reads_each_whole():
    encoder, lengths = BiLstmEncoder(setup(), width=6, layers=1), [64, 150, 1, 65, 128]
    ids, mask = torch.randint(4, 20, (5, 150)), torch.arange(150) < torch.tensor(lengths).unsqueeze(1)
    texts = [encoder.embedding(row[:length]) for row, length in zip(ids, lengths, strict=True)]
    alone = [torch.cat([encoder.forwards[0](x)[0], encoder.backwards[0](x.flip(0))[0].flip(0)], 1) for x in texts]
    assert_same(encoder(ids, mask).values[mask], torch.cat(alone), list(encoder.parameters()))


def test_the_text_transformer_trains_as_pytorchs_layer_does():
    torch.manual_seed(0)
    transformer = TextTransformer(20, 8, 1, heads=2, feed_forward=12, dropout=1e-9)  # Too little to drop anything.
    plain = nn.TransformerEncoderLayer(8, 2, 12, dropout=0, batch_first=True)
    (layer,), h = transformer.layers, torch.randn(2, 6, 8, requires_grad=True)
    plain.load_state_dict(layer.state_dict())
    mask = torch.arange(6) < torch.tensor([[6], [2]])
    assert_same(layer.encode(h, mask), plain(h, src_key_padding_mask=~mask), [h])


def test_the_standardiser_multiplies_each_study_by_its_factors():
    torch.manual_seed(0)
    memories, factors = [memory(["patch"], 2, 4, 5, holes=[(0, 3)]), memory([], 2, 5)], torch.rand(2, 5)
    (patches, pooled), plain = Standardiser(5)(memories, factors), Standardiser(5)(memories)
    assert_close([patches.values, pooled.values], [plain[0].values * factors[:, None], plain[1].values * factors])
