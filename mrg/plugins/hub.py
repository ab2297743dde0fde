"""Loading models through transformers: by name when a run is built, and with the run's own files ever after."""

from pathlib import Path
from typing import Any, Literal

import torch
import transformers

from mrg.plugins.pretrained import BaseWeights, loading_error
from mrg.sdk import MrgError, Setup

# The progress display is mrg's, and missing weights are reported below as errors.
transformers.logging.disable_progress_bar()

Dtype = Literal["float32", "bfloat16", "float16"]


def load_part(auto_class: Any, name: str, saved: Path | None = None, **options: Any) -> Any:
    """Load a configuration, tokenizer, processor or model, from `saved` if given. A repository's code is never run."""
    source = str(saved or (Path(name).expanduser() if name.startswith("~") else name))
    if saved and not saved.is_dir():
        raise MrgError(f"{saved} is missing. Copy the whole run folder.")
    try:
        return auto_class.from_pretrained(source, trust_remote_code=False, local_files_only=bool(saved), **options)
    except Exception as error:  # The library raises its HTTP client's errors as well as its own.
        raise loading_error(source, error) from error


def _make_model(auto_class: Any, config: Any, source: str | None, dtype: Dtype, revision: str | None = None) -> Any:
    """Make a model in eval mode, with the weights of `source` or else random ones."""
    config._attn_implementation = None  # A configuration could name a kernel to download and run.
    if source is None:
        model = auto_class.from_config(config, dtype=getattr(torch, dtype), trust_remote_code=False)
    else:
        verbosity = transformers.logging.get_verbosity()
        transformers.logging.set_verbosity_error()
        try:
            options = {"dtype": getattr(torch, dtype), "weights_only": True, "output_loading_info": True}
            model, report = load_part(auto_class, source, config=config, revision=revision, **options)
        finally:
            transformers.logging.set_verbosity(verbosity)
        if missing := sorted(key for key in report["missing_keys"] if not key.startswith("pooler.")):
            raise MrgError(f"'{source}' has no weights for {len(missing)} tensors of this model, such as {missing[0]}.")
    # Checkpoints often lack the pooler, which is not used. Left in, its random weights would change the cache's key.
    if (pooler := getattr(model, "pooler", None)) is not None and list(pooler.parameters()):
        model.pooler = None
    return model.eval()


def load_model(auto_class: Any, name: str) -> Any:
    """Load a pretrained model in eval mode."""
    return _make_model(auto_class, load_part(transformers.AutoConfig, name), name, "float32")


class HubBase(BaseWeights):
    """A base model in the form of transformers, for a `PretrainedComponent`."""

    def __init__(self, setup: Setup, name: str, *, revision: str | None = None, pack: bool = True) -> None:
        super().__init__(setup, name, revision=revision, pack=pack)
        self._parts: list[Any] = []
        self.config = self.load_part(transformers.AutoConfig)

    def load_part(self, auto_class: Any) -> Any:
        """Load a tokenizer or a processor, which `save` then writes: the run's own, if one is being opened."""
        part = load_part(auto_class, self.source, self._saved, revision=None if self.folder else self.commit)
        self._parts.append(part)
        return part

    def load_model(self, auto_class: Any, dtype: Dtype = "float32", gradient_checkpointing: bool = False) -> Any:
        """Load the model in eval mode. It is left random in a dry run, and where the run holds all its weights."""
        revision = None if self.folder else self.commit
        model = _make_model(auto_class, self.config, self.source if self.files else None, dtype, revision)
        self.track(model)
        if gradient_checkpointing:
            if not model.supports_gradient_checkpointing:
                raise MrgError(f"'{self.name}' does not support gradient checkpointing.")
            # Newer releases of transformers renamed this method.
            enable = getattr(model, "activation_checkpointing_enable", model.gradient_checkpointing_enable)
            enable({"use_reentrant": False})
        return model

    def save(self, folder: Path) -> None:
        super().save(folder)
        for part in self._parts:
            part.save_pretrained(folder)
