"""Loading models through transformers: by name when a run is built, and from the run's own folder ever after."""

from pathlib import Path
from typing import Any

import torch
import transformers

from mrg.sdk import MrgError, Setup

# The progress display is mrg's, and missing weights are reported below as errors.
transformers.logging.disable_progress_bar()


def load_part(auto_class: Any, name: str, setup: Setup | None = None, **options: Any) -> Any:
    """Load a configuration, tokenizer, processor or model. Code that a repository offers is never run."""
    saved = setup.saved if setup else None
    source = str(saved or (Path(name).expanduser() if name.startswith("~") else name))
    if saved and not saved.is_dir():
        raise MrgError(f"{saved} is missing. Copy the whole run folder.")
    try:
        return auto_class.from_pretrained(source, trust_remote_code=False, local_files_only=bool(saved), **options)
    except Exception as error:  # The library raises its HTTP client's errors as well as its own.
        cause = str(error).strip().partition("\n")[0]
        raise MrgError(
            f"'{source}' could not be loaded as a folder or a Hugging Face repository. Check the name and the "
            f"network, or give a local folder. The cause: {cause}"
        ) from error


def load_model(auto_class: Any, name: str, setup: Setup | None = None) -> Any:
    """Load a model in eval mode. It is left randomly initialised where `setup` forbids fetching weights."""
    config = load_part(transformers.AutoConfig, name, setup)
    config._attn_implementation = None  # A configuration could name a kernel to download and run.
    if setup and not setup.pretrained:
        model = auto_class.from_config(config, dtype=torch.float32, trust_remote_code=False)
    else:
        verbosity = transformers.logging.get_verbosity()
        transformers.logging.set_verbosity_error()
        try:
            options = {"config": config, "dtype": torch.float32, "weights_only": True, "output_loading_info": True}
            model, report = load_part(auto_class, name, setup, **options)
        finally:
            transformers.logging.set_verbosity(verbosity)
        if missing := sorted(key for key in report["missing_keys"] if not key.startswith("pooler.")):
            raise MrgError(f"'{name}' has no weights for {len(missing)} tensors of this model, such as {missing[0]}.")
    # Checkpoints often lack the pooler, which is not used. Left in, its random weights would change the cache's key.
    if (pooler := getattr(model, "pooler", None)) is not None and list(pooler.parameters()):
        model.pooler = None
    return model.eval()
