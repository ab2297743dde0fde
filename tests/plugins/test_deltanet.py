"""DeltaNet's equations, each against a calculation that shares no code with the plugin."""

import math

import pytest
import torch
from torch.testing import assert_close

from mrg.plugins.decoders.lstm import LstmDecoder
from mrg.plugins.encoders.bilstm import BiLstmEncoder
from mrg.plugins.fusions.delta import Delta
from mrg.plugins.fusions.pool import Pool
from mrg.plugins.fusions.project import Project
from mrg.sdk import Memory, MrgError, Shape
from tests.support import memory, setup

CURRENT, PRIOR, TEXT = ("view", "patch"), ("prior", "view", "patch"), ("prior", "token")
SHAPES = {"current": Shape(5, CURRENT, 4), "prior": Shape(5, PRIOR, 4), "text": Shape(6, TEXT)}


def lstm_by_hand(lstm, inputs):
    h = c = torch.zeros(lstm.hidden_size)
    states = []
    for x in inputs:
        i, f, g, o = (lstm.weight_ih_l0 @ x + lstm.bias_ih_l0 + lstm.weight_hh_l0 @ h + lstm.bias_hh_l0).chunk(4)
        c = f.sigmoid() * c + i.sigmoid() * g.tanh()
        h = o.sigmoid() * c.tanh()
        states.append(h)
    return torch.stack(states)


def mha_by_hand(mha, query, rows):
    q = mha.query.weight @ query + mha.query.bias
    k, v = (rows @ mha.key_value.weight.T + mha.key_value.bias).chunk(2, dim=1)
    heads = zip(q.chunk(mha.heads), k.chunk(mha.heads, 1), v.chunk(mha.heads, 1), strict=True)
    joined = torch.cat([(k @ q / math.sqrt(len(q))).softmax(0) @ v for q, k, v in heads])
    return mha.out.weight @ joined + mha.out.bias


def inputs():
    return {
        "current": memory(CURRENT, 2, 1, 4, 5),
        "prior": memory(PRIOR, 2, 3, 1, 4, 5, holes=[(1, 2)]),
        "text": memory(TEXT, 2, 3, 7, 6, holes=[(1, 2), (0, 0, slice(4, None))]),
    }


def test_eqs_1_5_7_11_13_project_both_images_alike_and_subtract():
    delta, given = Delta(setup(SHAPES, priors=3), width=8), inputs()
    w, b = delta.projection.linear.weight, delta.projection.linear.bias
    result = delta(given).memories
    v = given["current"].values[0, 0] @ w.T + b
    assert_close(result["current"].values[0, 0], v)
    for i in range(3):
        assert_close(result["change"].values[0, i, 0], v - (given["prior"].values[0, i, 0] @ w.T + b))
    assert result["change"].mask[1].flatten(1).all(1).tolist() == [True, True, False]


def test_eqs_14_15_gate_each_report_by_a_sigmoid_of_both_images():
    delta, given = Delta(setup(SHAPES, priors=3), width=8), inputs()
    delta.b.data = torch.tensor([0.3, -1.0, 2.0])
    fused, project = delta(given), delta.projection.linear
    for i in range(3):
        v, v_c = project(given["current"].values[0, 0]).mean(0), project(given["prior"].values[0, i, 0]).mean(0)
        g = 1 / (1 + torch.exp(-(delta.w_v.weight[0] @ v + delta.w_c.weight[0] @ v_c + delta.b[i])))
        assert_close(fused.shown["gate"].values[0, i, 0], g)
        assert_close(fused.memories["text"].values[0, i], g * given["text"].values[0, i])


def test_without_the_gate_reports_pass_unchanged():
    given = inputs()
    assert Delta(setup(SHAPES, priors=3), gate=False)(given).memories["text"] is given["text"]


@pytest.mark.parametrize("options", [{}, {"norm": True, "positions": True, "dropout": 0.5}])
def test_identical_images_give_a_zero_difference_even_in_training(options):
    given = inputs()
    given["prior"] = Memory.full(given["current"].values.unsqueeze(1).repeat(1, 3, 1, 1, 1), PRIOR)
    change = Delta(setup(SHAPES, priors=3), width=8, **options).train()(given).memories["change"]
    assert_close(change.values, torch.zeros_like(change.values), atol=1e-6, rtol=0)


def test_eqs_6_12_run_along_each_report_in_both_directions():
    encoder = BiLstmEncoder(setup(), width=6, layers=2).eval()
    ids = torch.tensor([[5, 6, 7, 8, 9], [9, 4, 7, 0, 0]])
    result = encoder(ids, ids != 0)
    for row, length in enumerate((5, 3)):
        x = encoder.embedding.weight[ids[row, :length]]
        for forwards, backwards in zip(encoder.forwards, encoder.backwards, strict=True):
            x = torch.cat([lstm_by_hand(forwards, x), lstm_by_hand(backwards, x.flip(0)).flip(0)], dim=1)
        assert_close(result.values[row, :length], x)


@pytest.mark.parametrize("names", [["current"], ["current", "prior", "text"]], ids=["eqs-2-4", "eqs-8-10-16-20"])
def test_the_decoder_attends_to_each_memory_and_joins_them_at_the_output(names):
    decoder = LstmDecoder(setup({name: SHAPES[name] for name in names}), width=8, heads=2).eval()
    given, tokens = inputs(), torch.tensor([[1, 5, 6], [1, 7, 8]])
    logits = decoder(given, tokens)
    assert decoder.w_p.weight.shape == (decoder.vocabulary.size, 8 * (1 + len(names)))
    for study in range(2):
        rows = [given[name].values[study][given[name].mask[study]] for name in names]
        for t, h in enumerate(lstm_by_hand(decoder.lstm, decoder.embedding.weight[tokens[study]])):
            attended = [mha_by_hand(mha, h, each) for mha, each in zip(decoder.attentions, rows, strict=True)]
            assert_close(logits[study, t], decoder.w_p.weight @ torch.cat([h, *attended]))


def test_an_empty_memory_contributes_zero():
    decoder = LstmDecoder(setup({"text": SHAPES["text"]}), width=8, heads=2).eval()
    tokens = torch.tensor([[1, 5]])
    logits = decoder({"text": memory(TEXT, 1, 1, 3, 6, holes=[0])}, tokens)
    h = lstm_by_hand(decoder.lstm, decoder.embedding.weight[tokens[0]])
    assert_close(logits[0], h @ decoder.w_p.weight[:, :8].T)


def test_the_ablations_average_a_memory_and_join_it_at_the_output():
    text, pool = inputs()["text"], Pool(setup({"text": SHAPES["text"]}))
    decoder = LstmDecoder(setup(pool.outputs), width=8, heads=2).eval()
    logits = decoder(pool({"text": text}).memories, torch.tensor([[1], [1]]))
    h = lstm_by_hand(decoder.lstm, decoder.embedding.weight[[1]])[0]
    for study in range(2):
        mean = text.values[study][text.mask[study]].mean(0)
        assert_close(logits[study, 0], decoder.w_p.weight @ torch.cat([h, mean]))


def test_projection_is_shared_and_refuses_unlike_memories():
    project, given = Project(setup({k: SHAPES[k] for k in ("current", "prior")}), width=3), inputs()
    result = project({k: given[k] for k in ("current", "prior")}).memories
    for name, each in result.items():
        assert_close(each.values, project.projection.linear(given[name].values))
    with pytest.raises(MrgError, match="same kind and width"):
        Project(setup(SHAPES))
