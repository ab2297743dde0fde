"""Tiny untrained models in the forms of timm and open_clip, and an image to show them."""

import json

import numpy as np
import torch
from PIL import Image

VIT = {"img_size": 32, "embed_dim": 16, "depth": 1, "num_heads": 2}
TIMM = {
    "vit": ("vit_tiny_patch16_224", VIT | {"reg_tokens": 4}),
    "one-channel": ("vit_tiny_patch16_224", VIT | {"in_chans": 1}),
    "cnn": ("test_efficientnet", {}),
    "swin": (
        "swin_tiny_patch4_window7_224",
        {"img_size": 32, "embed_dim": 8, "depths": (1, 1), "num_heads": (1, 1), "window_size": 2},
    ),
}
BIOMEDCLIP = {
    "timm_model_name": "test_vit",  # open_clip 3 cannot pass sizes on to timm.
    "timm_model_pretrained": False,
    "timm_pool": "",
    "timm_proj": "linear",
    "image_size": 160,
}


def photograph(mode="RGB"):
    coarse = np.random.default_rng(1).integers(256, size=(9, 9, 3), dtype=np.uint8)
    return Image.fromarray(coarse).resize((50, 70)).convert(mode)


def write_timm(folder, family):
    import timm
    from timm.models._hub import save_for_hf

    architecture, arguments = TIMM[family]
    torch.manual_seed(1)
    folder.mkdir(parents=True)
    save_for_hf(timm.create_model(architecture, **arguments), folder, model_args=arguments, safe_serialization=True)
    return str(folder)


def write_open_clip(folder, vision, **preprocess):
    import open_clip

    text = {"context_length": 4, "vocab_size": 8, "width": 8, "heads": 1, "layers": 1}
    model = {"embed_dim": 8, "vision_cfg": vision, "text_cfg": text, "quick_gelu": True}
    torch.manual_seed(1)
    folder.mkdir(parents=True)
    torch.save(open_clip.CLIP(**model).state_dict(), folder / "open_clip_pytorch_model.bin")
    preprocess = {"mean": [0.4, 0.5, 0.6], "std": [0.2, 0.3, 0.4]} | preprocess
    (folder / "open_clip_config.json").write_text(json.dumps({"model_cfg": model, "preprocess_cfg": preprocess}))
    return str(folder)
