"""The form of a shared run: the only files, recipe keys and metrics that it may have."""

import re
from pathlib import Path

from mrg.core.defaults import DEFAULTS

SHARED = "shared"
"""The key of `run.json` that marks a shared run. It lists the files, and says what sharing changed."""

RECIPE_KEYS = (
    *("data", "vocabulary", "labelers", "retriever", "encoders", "fusions", "decoder", "interpreter", "stages"),
    *("search", "rerankers", "guards", "metrics", "protocol", "cache", "precision", "ensemble", "val_studies"),
)
DATA_KEYS = ("target", "split_reports", "views", "max_images", "window", "orientation", "split_seed")
METRICS = tuple(f"mrg-toolkit:{name}" for name in DEFAULTS["metrics"])
"""Those that a shared run's consensus may use. Others could read files, or fetch models."""
ALLOWED = {"metric": METRICS, "labeler": ()} | {
    kind: tuple(entry["use"] for entry in DEFAULTS[f"{kind}s"].values()) for kind in ("reranker", "guard")
}
"""The only plugins of these kinds that it may make."""

ORIGIN = "origin.json"
COMPONENT_FILES = (
    *(ORIGIN, "config.json", "generation_config.json", "open_clip_config.json", "preprocessor_config.json"),
    *("processor_config.json", "video_preprocessor_config.json", "chat_template.jinja", "chat_template.json"),
    *("tokenizer.json", "tokenizer_config.json", "special_tokens_map.json", "added_tokens.json", "vocab.json"),
    *("vocab.txt", "merges.txt", "tokenizer.model", "spiece.model", "sentencepiece.bpe.model"),
)
"""What a pretrained base brings, apart from its weights."""
WITHHELD = "withheld"
"""Stands where the original run had a local path."""

_RUN_FILE = re.compile(
    r"recipe\.yaml|vocabulary\.json|(sections|weights(-\d+)?)\.safetensors"
    rf"|components/[A-Za-z][\w-]*/({'|'.join(map(re.escape, COMPONENT_FILES))})",
    re.ASCII,
)
_ROOTED = re.compile(r"(~\w*|\.\.?|[A-Za-z]:)?[/\\]")
_PATH_SIGNS = re.compile(r"\\|/.*/|(^|/)\.\.$|^~$|\.(pt|pth|bin|ckpt|safetensors|tar|gz|np[yz]|json|ya?ml|txt|csv)$")


def is_run_file(name: object) -> bool:
    """Tell whether a shared run may have a file of this relative name, beside its `run.json`."""
    return isinstance(name, str) and _RUN_FILE.fullmatch(name) is not None


def is_path(text: str) -> bool:
    """Tell whether an option's value is a path or a URL, rather than a name, a hub repository or a sentence."""
    if _ROOTED.match(text):
        return True
    try:
        if "/" in text and Path(text).exists():
            return True
    except (OSError, ValueError):  # Too long for a path.
        return False
    return len(text.split()) == 1 and _PATH_SIGNS.search(text) is not None
