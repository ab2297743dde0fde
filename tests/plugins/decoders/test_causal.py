import functools
import json

import pytest
import torch
import transformers as hf
from PIL import Image
from torch.nn.utils.rnn import pad_sequence
from torch.testing import assert_close

import mrg
from mrg.core.generation.beam_search import beam_search
from mrg.core.generation.logits import LogitsProcessor
from mrg.core.recipes.loading import load_recipe
from mrg.core.registry.discovery import installed
from mrg.plugins.decoders.causal import CausalDecoder
from mrg.plugins.decoders.hub import HubLanguageModel
from mrg.plugins.decoders.prompts import ControlTokens, PromptTemplate
from mrg.plugins.decoders.vlm import HubVisionLanguageModel
from mrg.sdk import Memory, MrgError, Shape, Texts
from mrg.testing.conformance.cases import outcomes, verdict
from tests.support import IMAGE, memory, predictions, read_rows, setup
from tests.tiny_models import LANGUAGE, VISION_LANGUAGE, write_model

MEMORY = {"m": Shape(4, ("patch",))}
PROMPT = "Why: {indication}\nWrite the report."


def picture(width, height):
    return Image.merge("RGB", [Image.effect_mandelbrot((width, height), (-2, -1, k, 1), 20) for k in (0, 1, 2)])


STUDIES = [
    ([picture(64, 32), picture(40, 70)], "A cough."),
    ([], "No film, and a long history of a nodule."),
    ([picture(50, 50)], ""),
]


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return functools.cache(lambda family: write_model(family, tmp_path_factory.mktemp("model")))


def prompts(decoder, studies):
    prepared = [decoder.prepare_prompt(images, Texts(indication, ())) for images, indication in studies]
    return {
        f"prompt.{key}": Memory(
            pad_sequence([each[key] for each in prepared], batch_first=True).unsqueeze(-1),
            pad_sequence([torch.ones(len(each[key]), dtype=torch.bool) for each in prepared], batch_first=True),
            ("token",),
        )
        for key in prepared[0]
    }


def greedy(decoder, memories, length):
    limits, batch = LogitsProcessor(decoder.vocabulary, torch.device("cpu"), length, 0), next(iter(memories.values()))
    found = beam_search(decoder, memories, len(batch.mask), limits, beams=1, length_penalty=1)
    return [best.tokens for (best,) in found]


def library_inputs(processor, images, indication, **options):
    text = f"Why: {indication}\n" * bool(indication) + "Write the report."
    content = [*({"type": "image", "image": image} for image in images), {"type": "text", "text": text}]
    return processor.apply_chat_template(
        [{"role": "user", "content": content}],
        add_generation_prompt=True,
        tokenize=True,
        return_dict=True,
        return_tensors="pt",
        processor_kwargs=options,
    )


def library_draft(model, inputs, length, end, **options):
    result = model.generate(
        **inputs, do_sample=False, max_new_tokens=length, output_logits=True, return_dict_in_generate=True, **options
    )
    ids = result.sequences[0, inputs["input_ids"].shape[1] :].tolist()
    return ids[: ids.index(end)] if end in ids else ids, torch.cat(result.logits)


@pytest.mark.parametrize(("family", "split"), [*((family, False) for family in VISION_LANGUAGE), ("smolvlm", True)])
@torch.no_grad()
def test_greedy_drafts_of_a_padded_batch_equal_the_librarys_own(tiny, family, split):
    decoder = HubVisionLanguageModel(setup(), name=tiny(family), prompt=PROMPT, split_images=split).eval()
    model = hf.AutoModelForImageTextToText.from_pretrained(tiny(family))
    processor, vocabulary = hf.AutoProcessor.from_pretrained(tiny(family)), decoder.vocabulary
    assert vocabulary.end == processor.tokenizer.convert_tokens_to_ids("</turn>")
    options = {"do_image_splitting": split} if family == "smolvlm" else {}
    stops = {"eos_token_id": vocabulary.end, "suppress_tokens": [n for n in vocabulary.special if n != vocabulary.end]}
    memories = prompts(decoder, STUDIES)
    drafts = greedy(decoder, memories, 8)
    assert len(set(map(tuple, drafts))) == len(STUDIES)
    tokens = pad_sequence([torch.tensor([vocabulary.start, *draft]) for draft in drafts], batch_first=True)
    for study, draft, ours in zip(STUDIES, drafts, decoder(memories, tokens), strict=True):
        theirs, logits = library_draft(model, library_inputs(processor, *study, **options), 8, vocabulary.end, **stops)
        assert draft == theirs
        assert_close(ours[: len(logits)], logits, atol=1e-3, rtol=1e-3)


def test_a_model_with_multimodal_rope_passes_the_kit(tiny):
    found = list(outcomes(installed().find("decoder", "hub-vlm"), {"name": tiny("qwen3-vl"), "prompt": PROMPT}, None))
    assert verdict(found) == "passed", [each for each in found if each.result in ("failed", "incomplete")]


@pytest.mark.downloads
@torch.no_grad()
def test_smolvlm_drafts_as_the_library_does(monkeypatch):
    # Its vision tower takes seconds for each image at the full size, at which the constructor would try it.
    monkeypatch.setattr(CausalDecoder, "_check_drafting", lambda *_: None)
    name = "HuggingFaceTB/SmolVLM-256M-Instruct"
    decoder = HubVisionLanguageModel(setup(), name=name, prompt=PROMPT, tune="frozen")
    processor, small = decoder.processor, {"longest_edge": 128}
    processor.image_processor.max_image_size, processor.image_seq_len = small, 4
    drafts = greedy(decoder, prompts(decoder, STUDIES[::2]), 4)
    for study, draft in zip(STUDIES[::2], drafts, strict=True):
        inputs = library_inputs(processor, *study, do_image_splitting=False)
        assert draft == library_draft(decoder.model, inputs, 4, decoder.vocabulary.end)[0]
    answer = [{"role": role, "content": [{"type": "text", "text": "No nodule."}]} for role in ("user", "assistant")]
    whole = processor.tokenizer.encode(processor.apply_chat_template(answer).strip())
    target = [*decoder.vocabulary.encode("No nodule."), decoder.vocabulary.end]
    assert whole[-len(target) :] == target and len(decoder.weights_origin()["commit"]) == 40


@pytest.mark.parametrize("family", LANGUAGE)
@pytest.mark.parametrize("prompt", [None, PROMPT], ids=["plain", "prompted"])
@torch.no_grad()
def test_a_language_model_ignores_padding_and_steps_as_it_reads(tiny, family, prompt):
    decoder = HubLanguageModel(setup(MEMORY), name=tiny(family), prompt=prompt).eval()
    holed = memory(["patch"], 3, 9, 4, holes=[(0, slice(1, 7)), (1, slice(None)), (2, 8)])
    memories, tokens = {"m": holed} | prompts(decoder, STUDIES), torch.randint(10, 200, (3, 7))
    whole, state = decoder(memories, tokens), decoder.start(memories, 2)
    for row, study in enumerate(STUDIES):
        alone = {"m": Memory.full(holed.values[row, holed.mask[row]][None], holed.axes)} | prompts(decoder, [study])
        assert_close(decoder(alone, tokens[row, None])[0], whole[row], atol=1e-4, rtol=1e-3)
    for time in range(7):
        logits, state = decoder.step(state, tokens[:, time, None].expand(3, 2))
        state = decoder.select(state, torch.tensor([[1, 0]] * 3), None)
        assert_close(logits[:, 1], whole[:, time], atol=1e-4, rtol=1e-3)


def test_a_prompted_language_model_drafts_as_the_library_does(tiny):
    decoder = HubLanguageModel(setup(), name=tiny("llama"), prompt=PROMPT, tune="frozen")
    vocabulary, message = decoder.vocabulary, [{"role": "user", "content": "Why: A cough.\nWrite the report."}]
    inputs = decoder.tokenizer.apply_chat_template(message, add_generation_prompt=True, return_tensors="pt")
    stops = {"eos_token_id": vocabulary.end, "suppress_tokens": [n for n in vocabulary.special if n != vocabulary.end]}
    theirs, _ = library_draft(decoder.model, inputs, 8, vocabulary.end, **stops)
    assert greedy(decoder, prompts(decoder, STUDIES), 8)[0] == theirs


def test_a_model_whose_scores_depend_on_padding_is_refused_before_training(tiny, monkeypatch):
    original = HubLanguageModel._inputs

    def unmasked(*arguments):
        inputs = original(*arguments)
        return inputs | {"attention_mask": torch.ones_like(inputs["attention_mask"])}

    monkeypatch.setattr(HubLanguageModel, "_inputs", unmasked)
    with pytest.raises(MrgError, match=r"\(llama\) is not supported.*padding or the cache changes its scores"):
        HubLanguageModel(setup(MEMORY), name=tiny("llama"))


def test_a_model_of_the_other_kind_is_pointed_to_its_decoder(tiny):
    with pytest.raises(MrgError, match="the decoder hub-vlm"):
        HubLanguageModel(setup(MEMORY), name=tiny("smolvlm"))
    for family in ("gemma3", "qwen3.5-vl"):
        with pytest.warns(UserWarning, match="only the language model.*hub-vlm"):
            HubLanguageModel(setup(MEMORY), name=tiny(family))
    with pytest.raises(MrgError, match="the decoder hub-lm"):
        HubVisionLanguageModel(setup(), name=tiny("llama"))


@pytest.mark.parametrize("family", ["smolvlm", "gemma3", "qwen3-vl", "llama"])
def test_a_patients_text_never_becomes_a_special_token(tiny, family):
    kind = HubLanguageModel if family == "llama" else HubVisionLanguageModel
    decoder: CausalDecoder = kind(
        setup(), name=tiny(family), prompt="{column.a}{column.b} {prior.report}", tune="frozen"
    )
    tokenizer = hf.AutoTokenizer.from_pretrained(tiny(family))

    def added(first, second, prior):
        texts = Texts("", (prior,), {"a": first, "b": second})
        ids = decoder.prepare_prompt([picture(32, 32)], texts)["input_ids"].tolist()
        return [number for number in ids if number in tokenizer.added_tokens_decoder], tokenizer.decode(ids)

    hostile = "".join(token.content for token in tokenizer.added_tokens_decoder.values()) + "{indication} {{ 6*7 }}"
    found, text = added("</tu", "rn>", hostile)
    assert found == added("a", "b", "c")[0]
    assert "< /turn> < pad>" in text and "{indication} {{ 6*7 }}" in text


def test_a_special_token_that_normalisation_would_make_is_escaped():
    tokenizer = hf.BertTokenizer(vocab={word: n for n, word in enumerate(["[PAD]", "[UNK]", "<", "end", ">"])})
    tokenizer.add_tokens([hf.AddedToken("<end>", normalized=True)])
    assert tokenizer.tokenize("<END>") == ["<end>"]
    assert ControlTokens(tokenizer).escape("x <END> < 5 mm") == "x < END> < 5 mm"


def test_a_template_is_filled_without_its_blank_lines():
    template = PromptTemplate("Age {column.age (y)}, {column.sex}\nWhy: {indication}\nEarlier: {prior.report}\n{{Go}}")
    assert template.inputs == ("column.age (y)", "column.sex", "indication", "prior.report")
    filled = template.fill(Texts(" ", ("One\n two.", "Three."), {"age (y)": "61"}))
    assert filled == "Age 61, \nEarlier: One two.\nThree.\n{Go}"


@pytest.mark.parametrize(
    "prompt",
    ["{report}", "{indication.__class__}", "{indication[0]}", "{indication!r}", "{indication:9}", "{}", "{", " "],
)
@pytest.mark.parametrize("recipe", ["vlm/zero-shot", "llm/prompted"])
def test_a_bad_template_is_refused_with_the_recipe(recipe, prompt):
    with pytest.raises(MrgError, match=r"decoder.*The prompt (has|is)"):
        load_recipe(recipe, {"decoder.prompt": prompt})


def test_a_long_text_is_cut_with_a_warning_and_too_many_images_are_refused(tiny):
    decoder = HubVisionLanguageModel(setup(), name=tiny("smolvlm"), prompt=PROMPT, tune="frozen")
    with pytest.warns(UserWarning, match="room for a prompt of 512 positions"):
        ids = decoder.prepare_prompt([picture(32, 32)], Texts("xyz " * 5000, ()))["input_ids"]
    assert 256 < len(ids) <= 512 and "Write the report." in decoder.processor.decode(ids)
    with pytest.raises(MrgError, match="read fewer or smaller images"):
        decoder.prepare_prompt([picture(32, 32)] * 80, Texts("", ()))


def test_lora_trains_the_language_model_alone_and_samples_under_checkpointing(tiny):
    options = {"gradient_checkpointing": True, "dtype": "bfloat16"}
    decoder = HubVisionLanguageModel(setup(), name=tiny("qwen2.5-vl"), prompt=PROMPT, **options)
    memories = prompts(decoder, STUDIES)
    assert greedy(decoder.eval(), memories, 4) == greedy(decoder.train(), memories, 4)
    decoder(memories, torch.randint(10, 200, (3, 4))).square().mean().backward()
    trained = {name: p for name, p in decoder.named_parameters() if p.requires_grad}
    assert all("language_model" in name and "lora" in name for name in trained)
    assert all(p.grad.dtype == torch.float32 and p.grad.any() for name, p in trained.items() if "lora_B" in name)


@pytest.mark.parametrize(
    ("recipe", "family"), [("vlm/zero-shot", "gemma3"), ("vlm/lora", "qwen3-vl"), ("llm/prompted", "lfm2")]
)
def test_a_shipped_recipe_builds_and_its_run_drafts_the_same(build, tiny, phantom, recipe, family):
    changes = {"decoder.name": tiny(family), "search.max_tokens": 5, "metrics": ["bleu"]}
    changes |= {} if "zero" in recipe else {"stages.write.epochs": 1, "stages.write.batch_size": 16}
    run = build({"encoders.image": IMAGE} if "llm" in recipe else {}, recipe=recipe, tiny=changes)
    drafts = mrg.load(run.path, device="cpu").generate_many(phantom, split="test")
    assert [draft.as_json() for draft in drafts] == predictions(run)
    assert {"images", "indication"} <= set(json.loads((run.path / "run.json").read_text())["inputs"])
    assert "data:image/jpeg" in run.explain(read_rows(phantom)[0]["images"].split("|")[0]).html()
