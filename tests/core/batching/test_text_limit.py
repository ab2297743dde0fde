import pytest
import torch
from click.testing import CliRunner

from mrg import MrgError
from mrg.cli import main
from mrg.core import limits
from mrg.core.batching.batches import Collator
from mrg.core.batching.samples import Sample
from mrg.core.batching.text_limit import CutTexts
from mrg.core.contracts.study import Study
from mrg.plugins.encoders.bilstm import BiLstmEncoder
from mrg.sdk import PromptedDecoder
from tests.support import TINY_THREE_MODULE, experiment, read_rows, setup, vocabulary, write_rows

LONG = "The heart is normal. " * 900
TOO_LONG = "x" * (limits.REPORT_CHARACTERS + 1)


@pytest.fixture
def films(phantom):
    return sorted(phantom.parent.rglob("*-frontal.png"))[:2]


def sample(indication):
    return Sample(Study("1", "1", indication=indication), ())


def test_a_build_cuts_a_long_text_and_counts_it(phantom, tmp_path):
    rows = read_rows(phantom)
    next(row for row in rows if row["split"] == "train")["indication"] = LONG
    write_rows(tmp_path / "studies.csv", rows)
    made = experiment(
        tmp_path / "studies.csv", {"vocabulary.kind": "words"}, recipe="three-module", tiny=TINY_THREE_MODULE
    )
    assert made.data_record()["cut_texts"] == {"indication": 1}
    ids, _ = made.on_device(torch.device("cpu"), store=False).collator.providers["history"].load([LONG, "Cough."])
    assert ids.shape == (2, limits.TEXT_TOKENS) and ids[0, -1] == made.data.vocabulary.end


def test_a_draft_warns_of_a_text_that_is_cut(deltanet_run, films):
    assert "prior.report" in deltanet_run.generate(films[0], priors=[(films[1], LONG)]).warnings["long-text"]
    assert "long-text" not in deltanet_run.generate(films[0], priors=[(films[1], LONG[:2000])]).warnings


@pytest.mark.parametrize(("words", "cut"), [(63, []), (64, ["indication"]), (500, ["indication"])])
def test_an_encoders_own_limit_counts_too(words, cut):
    class Short(BiLstmEncoder):
        def prepare(self, text):
            return super().prepare(text)[:64]

    texts = CutTexts({"text": Short(setup(), width=2)}, {"text": ["indication"]})
    assert texts.of_draft(sample("heart " * words)) == cut


def test_a_prompt_gets_the_start_of_a_long_text():
    words = vocabulary()

    class Prompted(PromptedDecoder):
        vocabulary, forward, prompt_inputs_for = words, None, None

        def prepare_prompt(self, _images, texts):
            return {"ids": torch.tensor(words.encode(texts.indication))}

    decoder = Prompted()
    ids, _ = Collator({}, decoder=decoder)([sample(LONG)], {"decoder": ["indication"]}).prompt["ids"]
    assert ids.flatten().tolist() == words.encode(LONG)[: limits.TEXT_TOKENS]
    assert CutTexts({"decoder": decoder}, {"decoder": ["indication"]}).of_draft(sample(LONG)) == ["indication"]


def test_the_limits_hold_in_python_and_on_the_command_line(deltanet_run, films, tmp_path):
    for method in (deltanet_run.generate, deltanet_run.explain):
        with pytest.raises(MrgError, match="indication has 20,001 characters; the limit is 20,000"):
            method(films[0], indication=TOO_LONG)
        with pytest.raises(MrgError, match="report of prior-1 has 20,001 characters"):
            method(films[0], priors=[(films[1], TOO_LONG)])
        with pytest.raises(MrgError, match="20,001 images"):
            method(films[:1] * (limits.IMAGES + 1))
    (tmp_path / "prior.txt").write_text(TOO_LONG)
    for flags in (["--indication", TOO_LONG], ["--prior", "before.png", str(tmp_path / "prior.txt")]):
        assert "20,001 characters" in CliRunner().invoke(main, ["generate", "no-run", "now.png", *flags]).stderr
