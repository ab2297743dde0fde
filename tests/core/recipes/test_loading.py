import pytest
from hypothesis import given
from hypothesis import strategies as st

from mrg import MrgError
from mrg.core.io.yaml import dump, parse
from mrg.core.recipes.catalog import locate
from mrg.core.recipes.layers import override, parse_overrides, read_layers
from mrg.core.recipes.loading import check_recipe, load_recipe

SKETCH = """\
retriever: {use: similar, k: 3}
encoders:
  image:  {use: torchvision, name: resnet152, frozen: true, reads: [images, prior.images]}
  report: {use: bilstm, width: 512, layers: 2, reads: [prior.report]}
fusions:
  delta: {use: delta, width: 512, gate: true}
decoder: {use: lstm, width: 512, reads: [delta.current, delta.change, delta.text]}
stages:
  write: {losses: {decoder.words: 1}, lr: 5e-4}
metrics: [bleu, rouge-l, cider]
"""


def sketch(*changes):
    return check_recipe(override(parse(SKETCH, "r"), parse_overrides(changes)), "r")


def refusal(*changes):
    with pytest.raises(MrgError) as caught:
        sketch(*changes)
    return str(caught.value)


def test_defaults_are_filled_in_and_survive_saving():
    tree = sketch().as_tree()
    assert tree["decoder"]["heads"] == 8 and tree["retriever"]["reads"] == "image"
    assert tree["fusions"]["delta"]["reads"]["text"] == "prior.report"
    assert check_recipe(parse(dump(tree), "r"), "r").as_tree() == tree


def test_all_faults_are_reported_together_with_the_nearest_name():
    message = refusal(
        "serch.beams=2",
        "encoders.report.use=bilstn",
        "fusions.delta.widht=8",
        "fusions.delta.gate=no",
        "decoder.reads=[delta.curent]",
        "stages.write.lr=-1",
        "stages.write.losses.decoder.word=1",
        "stages.write.frozen=[imgae]",
        "stages.write.monitor=blue-4",
    )
    for nearest in ("search", "bilstm", "width", "delta.current", "decoder.words", "image", "bleu-4"):
        assert f"Did you mean '{nearest}'?" in message
    assert 'gate: should be a valid boolean, not "no"' in message
    assert "lr: should be greater than 0" in message
    assert message.count("\n") == 9


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (["encoders.report.reads=[report]"], "cannot read 'report'"),
        (["encoders.image.reads=[images]"], "no encoder reads 'prior.images'"),
        (["retriever=null"], "'prior.images' needs a 'retriever'"),
        (["encoders.image.frozen=false"], "similarities would drift"),
        (["encoders.more={use: torchvision, reads: [images]}"], "could be image.images or more.images"),
        (["encoders.more={use: bilstm, reads: [indication]}"], "encoders.more: nothing reads it"),
        (["fusions.a={use: pool, reads: [b.x]}", "fusions.b={use: pool, reads: [a.b.x, x]}"], "in a circle"),
        (["fusions.decoder=pool"], "that name is taken"),
        (["stages=null"], "none trains the decoder"),
        (["stages.write.frozen=[report, delta, decoder]"], "would train nothing"),
        (["interpreter=transformer"], "needs topics"),
        (
            ["interpreter=transformer", "labelers=[columns]", "stages.write.losses.interpreter.drafts=1"],
            "needs an interpreter trained on 'interpreter.reports' first",
        ),
        (["encoders.reprot=null"], "none of that name to remove. Did you mean 'report'?"),
        (["retreiver=null"], "Did you mean 'retriever'?"),
        (["decoder.dropuot=null"], "Did you mean 'dropout'?"),
        (["stages.wirte.epochs=2"], "required. Did you mean 'write'?"),
        (["encoders.imag.size=64"], "Did you mean 'image'?"),
        (["labelers=[columns]", "fusions.d=disease", "decoder.reads=[d, delta.text]"], "Add the loss 'd.states'"),
        (
            ["interpreter=transformer", "labelers=[columns]", "stages.write.losses.interpreter.drafts=1"],
            "frozen: add 'interpreter'",
        ),
        (["decoder.width=true"], "should be a valid integer"),
        (["decoder=hub-lm"], "decoder.name: this option is required"),
    ],
)
def test_broken_wiring_is_named(changes, message):
    assert message in refusal(*changes)


def test_a_child_states_only_its_difference(tmp_path):
    (tmp_path / "parent.yaml").write_text(SKETCH)
    (tmp_path / "child.yaml").write_text("extends: parent\ndecoder: {use: transformer}\nretriever: {k: 1}")
    recipe = load_recipe(tmp_path / "child.yaml")
    assert (recipe.retriever.use, recipe.retriever.options["k"]) == ("similar", 1)
    assert recipe.decoder.options["width"] == 256 and len(recipe.decoder.reads) == 3


def test_a_file_may_extend_the_shipped_recipe_of_its_own_name(tmp_path):
    (tmp_path / "deltanet.yaml").write_text("extends: deltanet.yaml\nsearch: {beams: 7}")
    assert load_recipe(tmp_path / "deltanet.yaml").search.beams == 7


def test_a_circle_of_parents_is_refused(tmp_path):
    (tmp_path / "a.yaml").write_text("extends: b.yaml")
    (tmp_path / "b.yaml").write_text("extends: a.yaml")
    with pytest.raises(MrgError, match=r"a\.yaml -> b\.yaml -> a\.yaml"):
        load_recipe(tmp_path / "a.yaml")


@pytest.mark.parametrize("change", ["decoder.use=transformer", "decoder=transformer", "decoder={use: transformer}"])
def test_a_change_of_plugin_undoes_no_other_override(change):
    assert sketch("decoder.layers=2", change).decoder.options["layers"] == 2


def test_two_mappings_for_one_key_both_apply():
    options = sketch("decoder={width: 8}", "decoder={heads: 2}").decoder.options
    assert (options["width"], options["heads"]) == (8, 2)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_recipe_saved_on_windows_is_the_same_recipe(tmp_path, encoding):
    (tmp_path / "r.yaml").write_bytes(f"# Größe\n{SKETCH}".replace("\n", "\r\n").encode(encoding))
    assert load_recipe(tmp_path / "r.yaml").as_tree() == sketch().as_tree()


def keys_of(tree, prefix=""):
    for key, value in tree.items():
        yield prefix + key
        if isinstance(value, dict):
            yield from keys_of(value, f"{prefix}{key}.")


TREES = [check_recipe(read_layers(locate(name)), name).as_tree() for name in ("deltanet", "three-module")]
NAMES = st.sampled_from(["use", "reads", "losses", "image", "images", "delta", "delta.text", "pool", "transformer", ""])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5) | NAMES,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(NAMES, inner, max_size=3),
    max_leaves=5,
)


def outcome(action):
    """A result or a clear error. Any other exception fails the test."""
    try:
        return action()
    except MrgError as error:
        return str(error)


@pytest.mark.parametrize("tree", TREES, ids=["deltanet", "three-module"])
@given(data=st.data())
def test_any_values_give_a_recipe_or_a_clear_error(tree, data):
    changes = data.draw(st.dictionaries(st.sampled_from(["sizes", *keys_of(tree)]), VALUES, min_size=1, max_size=4))
    assert outcome(lambda: check_recipe(override(tree, changes), "r"))


@given(at=st.integers(0, len(SKETCH)), cut=st.integers(0, 9), junk=st.binary(max_size=3) | st.text("{}[]:,&*!<|\n '"))
def test_any_bytes_give_a_recipe_or_a_clear_error(tmp_path_factory, at, cut, junk):
    path = tmp_path_factory.getbasetemp() / "fuzzed.yaml"
    path.write_bytes(
        SKETCH[:at].encode() + (junk.encode() if isinstance(junk, str) else junk) + SKETCH[at + cut :].encode()
    )
    assert outcome(lambda: load_recipe(path))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (["rerankers.mbr.consensus={blue-4: 1}"], "rerankers.mbr: no metric gives 'blue-4'. Did you mean 'bleu-4'?"),
        (["search.tune={beam: [1]}"], "search.tune: 'beam' cannot be tuned. Did you mean 'beams'?"),
        (["search.tune={neighbours: [1]}"], "'neighbours' cannot be tuned"),
        (["search.tune={beams: [2, 0]}"], "should be greater than 0"),
        (["search.tune={beams: [1.5]}"], "should be a valid integer"),
        (["search.tune={beams: []}"], "search.tune: "),
        (
            ["search.tune={beams: [1]}", "metrics=[cider]", "stages.write.monitor=cider"],
            "tune: no metric gives 'bleu-4'",
        ),
        (["search={neighbours: 5, consensus: {cider: 1}}", "retriever=history"], "needs a retriever of similar cases"),
        (["rerankers.mbr.neighbours=5"], "rerankers.mbr: it has neighbours, but"),
        (["rerankers.mbr.borrow=0.2"], "rerankers.mbr: `borrow` needs `neighbours`"),
        (["search.tune={borrow: [0, 0.2]}"], "rerankers.mbr: `borrow` needs `neighbours`"),
        (
            ["stages.write.lr_factors={delat: 0.1}"],
            "stages.write.lr_factors: no component is called 'delat'. Did you mean 'delta'?",
        ),
        (
            ["stages.write.reward={cider: 1}"],
            "'decoder.reward' and the key 'reward', such as {bleu-4: 1}, need each other",
        ),
        (["stages.write.losses.decoder.reward=1"], "need each other"),
        (["stages.write.losses.decoder.reward=1", "stages.write.reward={cidre: 1}"], "reward: no metric gives 'cidre'"),
        (["stages.write.reward_samples=1"], "stages.write.reward_samples: should be greater than or equal to 2"),
        (["fusions.last={use: blocks, first: 1, reads: [images]}"], "first: should be greater than or equal to 2"),
        (["ensemble=0"], "ensemble: should be a whole number of at least 1, not 0"),
        (["ensemble=true"], "ensemble: should be a whole number"),
        (["init_from=[a]"], "init_from: should be the folder of a run"),
    ],
)
def test_a_fault_of_searching_or_training_is_named(changes, message):
    assert message in refusal(*changes)


@pytest.mark.parametrize("change", [{"ensemble": 2}, {"search.samples": 4}, {"rerankers.mbr.consensus": {"cider": 1}}])
def test_a_decoder_that_does_not_search_takes_no_search(change):
    with pytest.raises(MrgError, match=r"does not search|needs a decoder that searches"):
        load_recipe("baselines/constant", change)


def test_a_retriever_may_serve_the_search_alone():
    changes = ["encoders.report=null", "encoders.image.reads=[images]", "fusions=null", "decoder.reads=[images]"]
    assert "retriever: no encoder reads" in refusal(*changes)
    assert sketch(*changes, "search={neighbours: 5, consensus: {cider: 1}}").wiring.retrieval_encoder == "image"
