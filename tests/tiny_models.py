"""Tiny random language and vision-language models of the architectures that users name, made offline."""

import torch
import transformers as hf
from tokenizers import ByteLevelBPETokenizer

from tests.support import TEXTS

_SMALL = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 32}
_TEXT = _SMALL | {"num_key_value_heads": 1, "head_dim": 16, "max_position_embeddings": 1024}
_VISION = _SMALL | {"num_hidden_layers": 1, "image_size": 32, "patch_size": 8}
_WINDOW = {"sliding_window": 6, "layer_types": ["sliding_attention", "full_attention"]}


def _tokenizer(special, **named):
    pieces = ByteLevelBPETokenizer()
    special = ["<pad>", "<eos>", "<bos>", "<turn>", "</turn>", *special]
    pieces.train_from_iterator(TEXTS, vocab_size=330, min_frequency=1, special_tokens=special, show_progress=False)
    pieces.add_tokens(["<think>"])
    roles = {"pad_token": "<pad>", "eos_token": "<eos>", "bos_token": "<bos>"}
    tokenizer = hf.PreTrainedTokenizerFast(tokenizer_object=pieces._tokenizer, extra_special_tokens=named, **roles)
    return tokenizer, {"vocab_size": len(tokenizer) + 3, "pad_token_id": 0, "eos_token_id": 1, "bos_token_id": 2}


def _chat(image="", gap="\n"):
    parts = "{% for p in m.content %}{{ p.text if p.type == 'text' else '" + image + "' }}{% endfor %}"
    return (
        "<bos>{% for m in messages %}<turn>{{ m.role + ':" + gap + "' }}" + (parts if image else "{{ m.content }}")
        + "</turn>{% endfor %}{% if add_generation_prompt %}<turn>{{ 'assistant:" + gap.strip(" ") + "' }}{% endif %}"
    )  # fmt: skip


def _smolvlm():
    tokenizer, words = _tokenizer(["<fake_token_around_image>", "<image>", "<end_of_utterance>", "<global-img>"])
    images = hf.Idefics3ImageProcessor(size={"longest_edge": 64}, max_image_size={"longest_edge": 32})
    processor = hf.Idefics3Processor(images, tokenizer, image_seq_len=4, chat_template=_chat("<image>", " "))
    text = _TEXT | words | {"model_type": "llama"}
    ids = {"image_token_id": processor.image_token_id, "pad_token_id": 0}
    return hf.Idefics3Config(vision_config=_VISION, text_config=text, scale_factor=2, **ids), processor


def _gemma3():
    named = {"boi_token": "<start_of_image>", "eoi_token": "<end_of_image>", "image_token": "<image_soft_token>"}
    tokenizer, words = _tokenizer(named.values(), **named)
    images = hf.Gemma3ImageProcessor(size={"height": 32, "width": 32})
    processor = hf.Gemma3Processor(images, tokenizer, chat_template=_chat("<start_of_image>"), image_seq_length=4)
    ids = {f"{name}_index": tokenizer.convert_tokens_to_ids(token) for name, token in named.items()}
    text = _TEXT | _WINDOW | words
    return hf.Gemma3Config(text_config=text, vision_config=_VISION, mm_tokens_per_image=4, **ids), processor


def _qwen(config_class, processor_class, video_class, text, vision):
    named = {"image": "<|image_pad|>", "video": "<|video_pad|>"}
    named |= {"vision_start": "<|vision_start|>", "vision_end": "<|vision_end|>"}
    tokenizer, words = _tokenizer(named.values())
    images = hf.Qwen2VLImageProcessor(patch_size=8, size={"shortest_edge": 32**2, "longest_edge": 64**2})
    chat = _chat("<|vision_start|><|image_pad|><|vision_end|>")
    ids = {f"{name}_token_id": tokenizer.convert_tokens_to_ids(token) for name, token in named.items()}
    rope = {"rope_type": "default", "rope_theta": 100.0, "mrope_section": [2, 3, 3], "partial_rotary_factor": 1.0}
    vision |= {"depth": 1, "hidden_size": 32, "intermediate_size": 32, "num_heads": 2, "patch_size": 8}
    config = config_class(
        text_config=_TEXT | words | text | {"rope_parameters": rope},
        vision_config=vision | {"out_hidden_size": 32},
        **ids,
    )
    return config, processor_class(images, tokenizer, video_class(), chat_template=chat)


_LINEAR = {
    "layer_types": ["linear_attention", "full_attention"],
    **{f"linear_{part}_head_dim": 8 for part in ("key", "value")},
    **{f"linear_num_{part}_heads": 2 for part in ("key", "value")},
}
VISION_LANGUAGE = {
    "smolvlm": _smolvlm,
    "gemma3": _gemma3,
    "qwen2.5-vl": lambda: _qwen(
        hf.Qwen2_5_VLConfig, hf.Qwen2_5_VLProcessor, hf.Qwen2VLVideoProcessor, {}, {"window_size": 32}
    ),
    "qwen3-vl": lambda: _qwen(
        hf.Qwen3VLConfig, hf.Qwen3VLProcessor, hf.Qwen3VLVideoProcessor, {}, {"deepstack_visual_indexes": [0]}
    ),
    "qwen3.5-vl": lambda: _qwen(hf.Qwen3_5Config, hf.Qwen3VLProcessor, hf.Qwen3VLVideoProcessor, _LINEAR, {}),
}
LANGUAGE = {
    "llama": {},
    "mistral": {"sliding_window": 4},
    "qwen3_5_text": _LINEAR,
    "lfm2": {"layer_types": ["conv", "full_attention"]},
    "gemma4_text": _WINDOW | {"hidden_size_per_layer_input": 4, "vocab_size_per_layer_input": 400},
}


def write_model(family, folder):
    """Save a model with weights so large that its drafts depend on all of its input. Returns the folder's name."""
    torch.manual_seed(0)
    if family in VISION_LANGUAGE:
        config, processor = VISION_LANGUAGE[family]()
        model = hf.AutoModelForImageTextToText.from_config(config)
    else:
        processor, words = _tokenizer([])
        processor.chat_template = _chat()
        model = hf.AutoModelForCausalLM.from_config(hf.AutoConfig.for_model(family, **_TEXT | words | LANGUAGE[family]))
    for parameter in model.parameters():
        if parameter.dim() > 1:
            torch.nn.init.normal_(parameter, std=0.05 if parameter is model.get_input_embeddings().weight else 0.25)
    model.save_pretrained(folder)
    processor.save_pretrained(folder)
    return str(folder)
