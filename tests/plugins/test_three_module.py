"""The three-module model's equations, each against a calculation that shares no code with the plugin."""

import math

import pytest
import torch
from torch import nn
from torch.nn.functional import layer_norm, one_hot
from torch.testing import assert_close

from mrg.plugins.decoders.transformer import TransformerDecoder, _Layer
from mrg.plugins.encoders.transformer import TransformerEncoder
from mrg.plugins.fusions.disease import Disease
from mrg.plugins.fusions.pool import Pool
from mrg.plugins.interpreters.transformer import TransformerInterpreter
from mrg.sdk import Memory, Shape, State, state_loss
from tests.support import memory, setup

VIEWS, TOPICS, E = ("view", "patch"), ("a", "b", "c"), 8
SHAPES = {"image": Shape(5, VIEWS, 4), "text": Shape(E, ("token",))}
LABELS = torch.tensor([[State.POSITIVE, State.UNCERTAIN, State.UNMENTIONED], [State.NEGATIVE] * 3])


def disease(shapes=SHAPES, **options):
    return Disease(setup(shapes, topics=TOPICS), width=E, **options).eval()


def inputs():
    return {"image": memory(VIEWS, 2, 3, 4, 5, holes=[(0, 2)]), "text": memory(["token"], 2, 6, E, holes=[(0, 5), 1])}


def embed_by_hand(table, ids):
    def wave(position, i):
        return (math.cos if i % 2 else math.sin)(position / 10000 ** (2 * (i // 2) / E))

    return table[ids] * math.sqrt(E) + torch.tensor([[wave(p, i) for i in range(E)] for p in range(len(ids))])


def encode_by_hand(transformer, ids):
    """Eq. 1, for one layer with one head."""
    x, (layer,) = embed_by_hand(transformer.embedding.table, ids), transformer.layers
    q, k, v = (x @ layer.self_attn.in_proj_weight.T + layer.self_attn.in_proj_bias).chunk(3, dim=1)
    x = layer_norm(x + layer.self_attn.out_proj((q @ k.T / math.sqrt(E)).softmax(1) @ v), [E])
    return layer_norm(x + layer.linear2(layer.linear1(x).relu()), [E])


def fused_by_hand(fusion, given):
    """Eqs. 2 to 4 for the first study, which has two views and five words."""
    x = torch.maximum(given["image"].values[0, 0].mean(0), given["image"].values[0, 1].mean(0))
    a, b = fusion.phi.weight.view(3, E, 5), fusion.phi.bias.view(3, E)
    d_img = torch.stack([a[j] @ x + b[j] for j in range(3)])
    h = given["text"].values[0, :5]
    return layer_norm(d_img + (fusion.q @ h.T).softmax(1) @ h, [E])


def test_eq_1_encodes_each_text_without_its_padding():
    encoder = TransformerEncoder(setup(), width=E, heads=1).eval()
    ids = torch.tensor([[5, 6, 7, 8], [9, 4, 0, 0]])
    assert_close(encoder(ids, ids != 0).values[1, :2], encode_by_hand(encoder.transformer, ids[1, :2]))


def test_eqs_2_to_5_7_8_when_drafting_use_the_predicted_states():
    fusion, given = disease(), inputs()
    result, d_fused = fusion(given), fused_by_hand(fusion, given)
    p = (d_fused @ fusion.s.T).softmax(1)
    assert_close(result.checklist[0], p[:, 1])
    assert_close(result.memories["enriched"].values[0], p @ fusion.s + fusion.d_topics + d_fused)
    assert not result.losses


@pytest.mark.parametrize(("states", "classes"), [(2, [1, 1, 0]), (4, [1, 2, 3])])
def test_eqs_6_7_in_a_loss_pass_use_the_true_states(states, classes):
    fusion, given = disease(states=states), inputs()
    result = fusion({name: each.rows(torch.tensor([0])) for name, each in given.items()}, LABELS[:1])
    d_fused, y = fused_by_hand(fusion, given), one_hot(torch.tensor(classes), states).float()
    assert_close(result.losses["states"], -(y * (d_fused @ fusion.s.T).softmax(1).log()).sum() / 3)
    assert_close(result.memories["enriched"].values[0], y @ fusion.s + fusion.d_topics + d_fused)


def test_training_mode_alone_does_not_change_which_states_are_used():
    fusion, given = disease(dropout=0.0), inputs()
    drafted = fusion(given).memories["enriched"].values
    assert_close(fusion.train()(given).memories["enriched"].values, drafted)


@pytest.mark.parametrize("removed", ["states", "topics", "fused"])
def test_each_term_of_eq_8_can_be_removed(removed):
    fusion = disease(terms=tuple(term for term in ("states", "topics", "fused") if term != removed))
    given = inputs()
    d_fused = fused_by_hand(fusion, given)
    terms = {"states": (d_fused @ fusion.s.T).softmax(1) @ fusion.s, "topics": fusion.d_topics, "fused": d_fused}
    assert_close(fusion(given).memories["enriched"].values[0], sum(terms.values()) - terms[removed])


@pytest.mark.parametrize("states", [2, 4])
@pytest.mark.parametrize(("threshold", "allowed"), [(0.001, [1, 2]), (0.999, [0, 3])])
def test_a_threshold_picks_the_likeliest_state_on_its_side(states, threshold, allowed):
    fusion, given = disease(states=states, threshold=threshold, terms=("states",)), inputs()
    logits, allowed = fused_by_hand(fusion, given) @ fusion.s.T, [state for state in allowed if state < states]
    chosen = [max(allowed, key=row.__getitem__) for row in logits]
    assert_close(fusion(given).memories["enriched"].values[0], fusion.s[chosen])


def test_the_order_of_views_and_a_missing_view_do_not_disturb_the_pooling():
    fusion, image = disease({"image": SHAPES["image"]}), inputs()["image"]
    pool = Pool(setup({"image": SHAPES["image"]}), how="max", over=("view",))
    for order in ([2, 1, 0], [1, 0]):
        other = Memory(image.values[:1, order], image.mask[:1, order], VIEWS)
        assert_close(fusion({"image": other}).checklist[0], fusion({"image": image}).checklist[0])
        assert_close(pool({"image": other}).memories["image"].values[0], image.values[0, :2].amax(0))


def test_no_indication_contributes_zero():
    fusion, given = disease(), inputs()
    assert_close(fusion(given).checklist[1], fusion({"image": given["image"]}).checklist[1])


def as_torch_layer(layer, cross):
    """torch's own transformer layer, with our layer's weights."""
    kind = nn.TransformerDecoderLayer if cross else nn.TransformerEncoderLayer
    theirs = kind(E, layer.attention.heads, 12, dropout=0.0, batch_first=True)
    attentions = [(theirs.self_attn, layer.attention)] + ([(theirs.multihead_attn, layer.cross)] if cross else [])
    for target, ours in attentions:
        target.in_proj_weight.data = torch.cat([ours.query.weight, ours.key_value.weight])
        target.in_proj_bias.data = torch.cat([ours.query.bias, ours.key_value.bias])
        target.out_proj.load_state_dict(ours.out.state_dict())
    theirs.linear1, theirs.linear2 = layer.feed_forward[0], layer.feed_forward[2]
    return theirs


@pytest.mark.parametrize("heads", [1, 2])
@pytest.mark.parametrize("mode", ["prefix", "cross"])
def test_eqs_9_10_are_a_masked_transformer_with_tied_embeddings(mode, heads):
    shapes = {"d": Shape(E, ("topic",))}
    decoder = TransformerDecoder(setup(shapes), width=E, layers=3, heads=heads, feed_forward=12, memory=mode).eval()
    d, tokens = memory(["topic"], 1, 3, E), torch.tensor([1, 5, 6, 7])
    h = embed_by_hand(decoder.embedding.table, tokens)
    hidden = torch.ones(7, 7, dtype=torch.bool).triu(1)
    hidden[:, :3] = False
    if mode == "prefix":
        h = torch.cat([d.values[0], h])
    for layer in decoder.layers:
        theirs = as_torch_layer(layer, mode == "cross")
        h = theirs(h, hidden) if mode == "prefix" else theirs(h, d.values[0], hidden[3:, 3:])
    assert_close(decoder({"d": d}, tokens[None])[0], h[-4:] @ decoder.embedding.table.T)


def test_eqs_13_to_15_classify_a_report():
    interpreter = TransformerInterpreter(setup(topics=TOPICS), width=E, heads=1).eval()
    ids = torch.tensor([[5, 6, 7, 0]])
    h = encode_by_hand(interpreter.transformer, ids[0, :3])
    p = ((interpreter.q @ h.T).softmax(1) @ h @ interpreter.s.T).softmax(1)
    logits = interpreter(ids, ids != 0)
    assert_close(logits[0].softmax(1), p)
    assert_close(state_loss(logits, LABELS[:1]), -(p[0, 1].log() + p[1, 1].log() + p[2, 0].log()) / 3)


def test_eq_12_weighs_the_word_table_by_probability():
    interpreter = TransformerInterpreter(setup(topics=TOPICS), width=E, heads=1).eval()
    table, mask = interpreter.transformer.embedding.table, torch.ones(1, 2, dtype=torch.bool)
    words = torch.zeros(1, 2, len(table))
    words[0, 0, 5], words[0, 0, 6], words[0, 1, 7] = 0.25, 0.75, 1
    table.data[8] = 0.25 * table[5] + 0.75 * table[6]
    assert_close(interpreter(words, mask), interpreter(torch.tensor([[8, 7]]), mask))


def test_one_folded_head_equals_plain_attention():
    layer = _Layer(8, 1, 8, 0.0, cross=False)
    x, mask = torch.randn(2, 5, 8), torch.ones(2, 5, dtype=torch.bool)
    attended = layer.norms[0](x + layer.attention(x, layer.attention.project(x, mask)))
    folded = layer(x, layer.keys_and_values(x), torch.zeros(2, 1, 1, 5), layer.projections(), None)
    torch.testing.assert_close(folded, layer.norms[1](attended + layer.feed_forward(attended)))


def test_balance_makes_each_state_of_a_topic_count_alike():
    fusion, plain = disease(balance=True, dropout=0.0).train(), disease(dropout=0.0)
    given = {"image": memory(VIEWS, 10, 1, 4, 5)}
    present = torch.arange(10).unsqueeze(1) < torch.tensor([1, 5, 8])
    labels = torch.where(present, State.POSITIVE, State.NEGATIVE)
    for _ in range(100):
        fused = fusion(given, labels)
    each = -torch.where(present, fused.checklist, 1 - fused.checklist).log()
    by_state = [each[present[:, topic] == state, topic].mean() for topic in range(3) for state in (False, True)]
    assert_close(fused.losses["states"], torch.stack(by_state).mean(), rtol=0.01, atol=0)
    assert_close(plain(given, labels).losses["states"], each.mean())

    counts = fusion.counts.clone()
    fusion(given)
    fusion.eval()(given, labels)
    assert torch.equal(fusion.counts, counts)
    assert fusion.state_dict().keys() == plain.state_dict().keys()


def test_tuned_thresholds_have_the_best_f1_and_decide_the_states():
    checklist = torch.tensor([[0.22, 0.97, 0.9], [0.18, 0.88, 0.1], [0.12, 0.82, 0.4], [0.02, 0.3, 0.6]])
    present = torch.tensor([[1, 1, 0], [1, 1, 0], [0, 0, 0], [0, 0, 0]]).bool()
    tuned, fusion = disease(threshold="tuned"), disease(threshold="tuned", terms=("states",))
    tuned.calibrate(checklist, present)
    fusion.load_state_dict(tuned.state_dict())
    fused = fusion({"image": memory(VIEWS, 40, 1, 4, 5)})
    assert fused.threshold.tolist() == pytest.approx([0.15, 0.85, 0.5])
    called = fused.checklist > fused.threshold
    assert (called != (fused.checklist > 0.5)).any()
    assert_close(fused.memories["enriched"].values, fusion.s[called.long()])


def test_a_fixed_threshold_is_not_tuned():
    fusion = disease(threshold=0.3)
    fusion.calibrate(torch.tensor([[0.1, 0.1, 0.1]]), torch.ones(1, 3, dtype=torch.bool))
    assert fusion(inputs()).threshold == 0.3
