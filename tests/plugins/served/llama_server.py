"""A real server for the tests: llama.cpp on loopback, with SmolVLM-256M. The hub's weights are converted to GGUF."""

import json
import re
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import gguf
import httpx
from huggingface_hub import snapshot_download
from safetensors.torch import load_file

from tests.plugins.served.faulty_server import KEY

MODEL = "HuggingFaceTB/SmolVLM-256M-Instruct"
_SIDE = 128
"""Of the images that the model sees. It makes little of so few pixels, but its own 512 take too long on a CPU."""


def _write(writer, tensors, architecture, blocks):
    names = gguf.get_tensor_name_map(architecture, blocks)
    for name, tensor in tensors.items():
        name, values = names.get_name(name, try_suffixes=(".weight", ".bias")), tensor.float().numpy()
        small = values.ndim == 2 and "position" not in name
        kind = gguf.GGMLQuantizationType.Q8_0 if small else gguf.GGMLQuantizationType.F32
        writer.add_tensor(name, gguf.quantize(values, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _write_language_model(source, config, weights, path):
    writer, tokenizer = gguf.GGUFWriter(path, "llama"), json.loads((source / "tokenizer.json").read_bytes())
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    added = {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    ids = tokenizer["model"]["vocab"] | added
    tokens = sorted(ids, key=ids.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token in added else gguf.TokenType.NORMAL for token in tokens])
    writer.add_token_merges([m if isinstance(m, str) else " ".join(m) for m in tokenizer["model"]["merges"]])
    writer.add_bos_token_id(ids["<|im_start|>"])
    writer.add_eos_token_id(ids["<end_of_utterance>"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(json.loads((source / "chat_template.json").read_bytes())["chat_template"])
    tensors = {name.replace("text_model.", ""): w for name, w in weights.items() if re.search("text_model|lm_", name)}
    for name in filter(re.compile(r"[qk]_proj").search, list(tensors)):
        # transformers rotates a head's two halves, and llama.cpp its neighbouring pairs.
        tensors[name] = tensors[name].unflatten(0, (-1, 2, config["head_dim"] // 2)).transpose(1, 2).flatten(0, 2)
    _write(writer, tensors, gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])


def _write_image_encoder(config, weights, path):
    writer, vision = gguf.GGUFWriter(path, "clip"), config["vision_config"]
    writer.add_clip_has_vision_encoder(True)
    writer.add_clip_projector_type("idefics3")
    writer.add_vision_projection_dim(config["text_config"]["hidden_size"])
    writer.add_vision_projector_scale_factor(config["scale_factor"])
    writer.add_vision_image_size(_SIDE)
    writer.add_vision_preproc_image_size(_SIDE)
    writer.add_vision_patch_size(vision["patch_size"])
    writer.add_vision_embedding_length(vision["hidden_size"])
    writer.add_vision_feed_forward_length(vision["intermediate_size"])
    writer.add_vision_block_count(vision["num_hidden_layers"])
    writer.add_vision_head_count(vision["num_attention_heads"])
    writer.add_vision_attention_layernorm_eps(vision["layer_norm_eps"])
    writer.add_vision_image_mean([0.5] * 3)
    writer.add_vision_image_std([0.5] * 3)
    writer.add_vision_use_gelu(True)
    tensors = {name: w for name, w in weights.items() if re.search("vision_model|connector", name)}
    name, step = "model.vision_model.embeddings.position_embedding.weight", vision["image_size"] // _SIDE
    grid = tensors[name].unflatten(0, (vision["image_size"] // vision["patch_size"], -1))
    tensors[name] = grid[::step, ::step].flatten(0, 1)
    _write(writer, tensors, gguf.MODEL_ARCH.MMPROJ, vision["num_hidden_layers"])


def convert(folder):
    """Write `model.gguf` and `images.gguf`."""
    source = Path(snapshot_download(MODEL, allow_patterns=["*.json", "model.safetensors"]))
    config, weights = json.loads((source / "config.json").read_bytes()), load_file(source / "model.safetensors")
    _write_language_model(source, config["text_config"], weights, folder / "model.gguf")
    _write_image_encoder(config, weights, folder / "images.gguf")


@contextmanager
def serving(program, folder):
    """Serve the converted model, and yield the address. One slot, so that a reply does not depend on other requests."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [program, "--model", folder / "model.gguf", "--mmproj", folder / "images.gguf", "--alias", MODEL]
    command += ["--host", "127.0.0.1", "--port", str(port), "--api-key", KEY, "--offline", "--no-warmup"]
    command += ["--threads", "1", "--parallel", "1", "--ctx-size", "2048"]
    with (folder / "server.log").open("wb") as log, subprocess.Popen(command, stdout=log, stderr=log) as process:
        try:
            for _ in range(1200):
                assert process.poll() is None, (folder / "server.log").read_text()
                with suppress(httpx.TransportError):
                    if httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success:
                        break
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()
