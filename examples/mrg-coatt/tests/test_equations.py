from types import SimpleNamespace

import pytest
import torch
from torch.testing import assert_close

from mrg.sdk import Memory, MrgError, Setup, Shape, State, Targets
from mrg_coatt.decoder import HierarchicalLstm
from mrg_coatt.tags import TagPrediction

WORDS = ["<pad>", "<start>", "<end>", "clear", "lungs", ".", "1.5", "肺", "，", "。", "！"]
VOCABULARY = SimpleNamespace(size=len(WORDS), pad=0, start=1, end=2, decode=lambda ids: WORDS[ids[0]])
SETUP = Setup(VOCABULARY, {"v": Shape(6, ("patch",), 4), "a": Shape(5, ("topic",), 3)})


def ids(text):
    return torch.tensor([[WORDS.index(word) for word in text.split()]])


@pytest.fixture
def decoder():
    torch.manual_seed(0)
    return HierarchicalLstm(SETUP, width=8).eval()


@pytest.fixture
def memories(decoder):
    """One study, for which two of the three tags were kept."""
    return {
        "v": Memory.full(torch.randn(1, 4, 6), ("patch",)),
        "a": Memory(torch.randn(1, 3, 5), torch.tensor([[True, False, True]]), ("topic",)),
    }


def by_the_paper(decoder, memories, sentences):
    """Yield each sentence's topic vector, p_stop and attention weights, computed one vector at a time."""
    net = decoder.sentence_lstm
    h = c = torch.zeros(8)
    for _ in range(sentences):
        attended, alphas = [], []
        for memory, att in zip(memories.values(), net.attentions, strict=True):
            x = memory.values[memory.mask]
            scores = torch.cat([att.w_att(torch.tanh(att.w(x_n) + att.w_h(h))).exp() for x_n in x])
            alphas.append(scores / scores.sum())
            attended.append(alphas[-1] @ x)
        ctx, previous = net.w_fc(torch.cat(attended)), h
        h, c = net.lstm(ctx, (h, c))
        p_stop = net.w_stop(torch.tanh(net.w_stop_previous(previous) + net.w_stop_current(h))).sigmoid()[0]
        yield torch.tanh(net.w_t_h(h) + net.w_t_ctx(ctx)), p_stop, torch.cat(alphas)


def p_word(decoder, t, words):
    """The word LSTM's distribution after the topic vector, START and `words`."""
    h, _ = decoder.word_lstm(torch.cat([t[None], decoder.embedding(ids(f"<start> {words}")[0])]))
    return decoder.w_out(h[-1]).softmax(-1)


@pytest.mark.parametrize(
    ("first", "second"), [("clear 1.5 lungs .", "lungs"), ("肺 ， 肺 。", "肺"), ("肺 ！", "肺 ，")]
)
def test_each_sentence_starts_afresh_from_its_topic_and_stop_control_ends_the_report(decoder, memories, first, second):
    (t_1, p_stop, _), (t_2, _, _) = by_the_paper(decoder, memories, 2)
    p, length = decoder(memories, ids(f"<start> {first} {second}"))[0].exp(), len(first.split())
    assert_close(p[0], p_word(decoder, t_1, ""))
    assert_close(p[length - 1], p_word(decoder, t_1, first.rpartition(" ")[0]))
    assert_close(p[-1], p_word(decoder, t_2, second))
    opening = p_word(decoder, t_2, "").index_fill(0, ids("<end>")[0], 0)
    assert_close(p[length], ((1 - p_stop) * opening / opening.sum()).index_fill(0, ids("<end>")[0], p_stop))


def test_cached_steps_follow_beams_that_are_in_different_sentences(decoder, memories):
    beams = torch.cat([ids("<start> 肺 。 肺 。 肺"), ids("<start> clear lungs 1.5 . lungs")])
    state = decoder.start(memories, 2)
    for time in range(beams.shape[1]):
        logits, state = decoder.step(state, beams[None, :, time])
        assert_close(logits[0], torch.cat([decoder(memories, beam[None])[:, time] for beam in beams]))
        state, beams = decoder.select(state, torch.tensor([[1, 0]]), None), beams.flip(0)


@pytest.mark.parametrize(
    ("report", "sentences", "stops"),
    [
        ("clear . lungs . <end> <pad>", 2, [0, 1]),
        ("肺 ， 肺 。 肺 。 肺 <end>", 3, [0, 0, 1]),
        ("clear . lungs .", 2, [0]),  # The length limit cut it.
    ],
)
def test_the_stop_loss_and_the_attention_regulariser(decoder, memories, report, sentences, stops):
    _, p_stops, alphas = zip(*by_the_paper(decoder, memories, sentences), strict=True)
    losses = decoder.compute_losses(memories, Targets(ids(report), ids(report) != 0, None, [report]))
    assert_close(losses["stop"], -sum((p if stop else 1 - p).log() for p, stop in zip(p_stops, stops, strict=False)))
    assert_close(losses["attention"], (1 - sum(alphas)).square().sum())


def test_each_word_shows_the_attention_of_its_sentence(decoder, memories):
    first, second = (alpha[:4] for _, _, alpha in by_the_paper(decoder, memories, 2))
    shown = decoder.show(memories, ids("<start> clear . lungs"))
    assert_close(shown["v"].values[0, :, :, 0], torch.stack([first, first, second, second]))


def test_the_likeliest_tags_are_kept_whatever_the_labels_and_the_loss_is_a_cross_entropy():
    fusion = TagPrediction(Setup(None, {"image": Shape(6, ("patch",), 4)}, tuple("abcd")), width=8, m=2)
    torch.nn.init.zeros_(fusion.mlc[-1].weight)
    p = torch.tensor([0.1, 0.4, 0.2, 0.3])
    fusion.mlc[-1].bias.data = p.log()
    labels = torch.tensor([[State.POSITIVE, State.NEGATIVE, State.UNCERTAIN, State.UNMENTIONED], [State.NEGATIVE] * 4])
    fused = fusion({"image": Memory.full(torch.randn(2, 4, 6), ("patch",))}, labels)
    semantic = fused.memories["semantic"]
    assert_close(semantic.values[0, semantic.mask[0]], fusion.a[[1, 3]])
    assert_close(fused.losses["tag"], -p[[0, 2]].log().mean() / 2)  # The second study has no tags.


def test_they_refuse_what_they_cannot_build():
    with pytest.raises(MrgError, match="every study would get the same tags"):
        TagPrediction(Setup(None, {}, ("a", "b")), m=2)
    with pytest.raises(MrgError, match="Set sentence_ends"):
        HierarchicalLstm(SETUP, sentence_ends="।")
    with pytest.raises(MrgError, match="at least one memory"):
        HierarchicalLstm(Setup(VOCABULARY))
