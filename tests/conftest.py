import compileall
import gc
import itertools
import os
import shutil
import sys
from importlib import import_module
from pathlib import Path

import pytest
from hypothesis import settings

from mrg.core.registry.discovery import installed

if "PYTEST_XDIST_WORKER" in os.environ:
    os.environ["OMP_NUM_THREADS"] = "1"  # The workers already fill the cores.

# Results must not depend on the processor, so `precision: auto` is fp32, in subprocesses too. See `bf16_cpu`.
os.environ["DNNL_MAX_CPU_ISA"] = "AVX512_CORE_VNNI"

settings.register_profile("seeded", derandomize=True, max_examples=100, deadline=None, database=None)
settings.load_profile("seeded")

gc.set_threshold(20_000)  # At the default of 700, imports set off many passes over all of torch's objects.


def pytest_configure():
    """Compiles the package, as pip would, or under PYTHONDONTWRITEBYTECODE every subprocess would do so again."""
    compileall.compile_dir(Path(__file__).parents[1] / "mrg", quiet=2)


@pytest.fixture(scope="module", autouse=True)
def _frozen_heap():
    """Hides what earlier files left, mostly imports, from the full collection that every build makes.

    A test that looks through `gc.get_objects()` must call `gc.unfreeze()` first.
    """
    gc.collect()
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MRG_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def bf16_cpu(monkeypatch):
    """Makes mrg take the CPU for one with bf16, which torch emulates. Call the result with False to undo that."""

    def set_native(native):
        for module in ("mrg.core.device", "mrg.core.modeling.precision"):
            monkeypatch.setattr(import_module(module), "cpu_has_bf16", lambda: native)

    set_native(True)
    return set_native


@pytest.fixture(scope="session")
def real_data():
    """The folder of public data sets, which the project may not ship."""
    if not os.environ.get("MRG_TEST_DATA"):
        pytest.skip("needs real data: set MRG_TEST_DATA")
    return Path(os.environ["MRG_TEST_DATA"])


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    chromium = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if chromium is None:
        pytest.skip("needs Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="session")
def phantom(tmp_path_factory):
    """The manifest of a small phantom."""
    from mrg.core.registry.events import Events
    from mrg.testing.phantom import write_phantom

    folder = tmp_path_factory.mktemp("phantom")
    write_phantom(folder, Events(), patients=20)
    return folder / "studies.csv"


@pytest.fixture
def build(phantom, tmp_path):
    """Builds a tiny DeltaNet without a plan, or another recipe, in a new folder."""
    import mrg
    from tests.support import TINY_DELTANET, WITHOUT_PLAN

    numbers = itertools.count()

    def build(
        changes=None, *, recipe=WITHOUT_PLAN, tiny=TINY_DELTANET, data=phantom, out=None, device="cpu", **options
    ):
        out = out or tmp_path / f"run-{next(numbers)}"
        return mrg.build(recipe, data, out, overrides=tiny | (changes or {}), device=device, quiet=True, **options)

    return build


@pytest.fixture(scope="session")
def deltanet_run(phantom, tmp_path_factory):
    """A finished run, for tests that only read it."""
    import mrg
    from tests.support import TINY_DELTANET, WITHOUT_PLAN

    out = tmp_path_factory.mktemp("runs") / "deltanet"
    return mrg.build(WITHOUT_PLAN, phantom, out, overrides=TINY_DELTANET, device="cpu", quiet=True)


@pytest.fixture(scope="session")
def squares(tmp_path_factory):
    from tests.squares import write_squares

    return write_squares(tmp_path_factory.mktemp("squares"))


@pytest.fixture(scope="session")
def squares_run(squares, tmp_path_factory):
    """A finished run whose drafts have a confidence, and state a fall that it cannot know."""
    import mrg
    from tests.squares import TINY

    out = tmp_path_factory.mktemp("runs") / "squares"
    return mrg.build("recommended", squares[0], out, overrides=TINY, device="cpu", quiet=True)


@pytest.fixture(scope="session")
def tiny_hub(tmp_path_factory):
    """Folders with tiny untrained models in the hub's form, by family."""
    import transformers as hf
    from tokenizers import ByteLevelBPETokenizer

    from tests.support import TEXTS
    from tests.tiny_models import write_model

    root = tmp_path_factory.mktemp("hub")
    pieces = ByteLevelBPETokenizer()
    pieces.train_from_iterator(TEXTS, vocab_size=300, min_frequency=1, special_tokens=["<|end|>"], show_progress=False)
    tokenizer = hf.PreTrainedTokenizerFast(tokenizer_object=pieces._tokenizer, eos_token="<|end|>")
    processor = hf.ViTImageProcessor(size={"height": 32, "width": 32}, image_mean=[0.4, 0.5, 0.6])
    small = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
    words = {"vocab_size": len(tokenizer) + 3, "bos_token_id": 0, "eos_token_id": 0}
    families = {
        "gpt2": (
            hf.GPT2LMHeadModel(hf.GPT2Config(n_embd=16, n_layer=2, n_head=2, n_positions=2048, **words)),
            tokenizer,
        ),
        "llama": (hf.LlamaForCausalLM(hf.LlamaConfig(**small, **words)), tokenizer),
        "bert": (hf.BertModel(hf.BertConfig(**small, **words), add_pooling_layer=False), tokenizer),
        "vit": (hf.ViTModel(hf.ViTConfig(image_size=32, patch_size=16, **small)), processor),
        "resnet": (hf.ResNetModel(hf.ResNetConfig(embedding_size=8, hidden_sizes=[8, 16], depths=[1, 1])), processor),
    }
    for name, parts in families.items():
        for part in parts:
            part.save_pretrained(root / name)
    return {name: str(root / name) for name in families} | {"smolvlm": write_model("smolvlm", root / "smolvlm")}


@pytest.fixture(scope="session")
def tiny_backbones(tmp_path_factory):
    """Folders with tiny untrained models in the forms of timm and of open_clip, by plugin."""
    from tests.plugins.backbones import BIOMEDCLIP, write_open_clip, write_timm

    root = tmp_path_factory.mktemp("backbones")
    return {"timm": write_timm(root / "timm", "vit"), "open-clip": write_open_clip(root / "open-clip", BIOMEDCLIP)}


@pytest.fixture
def fake_radeval(tmp_path, monkeypatch):
    from tests.fake_radeval import make_environment

    monkeypatch.setenv("MRG_RADEVAL", str(folder := make_environment(tmp_path / "radeval")))
    return folder


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Lays out a distribution as pip would, and returns a function that removes it."""
    site, names = tmp_path / "site", []

    def install(name, manifest, code="", files=None, version="1.2"):
        points = site / f"{name}-{version}.dist-info" / "entry_points.txt"
        package = {"__init__.py": code, "registry.yaml": manifest} | (files or {})
        contents = {points: f"[mrg.plugins]\n{name} = {name}\n"} | {site / name / k: v for k, v in package.items()}
        for path, content in contents.items():
            if content is not None:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content if isinstance(content, bytes) else content.encode())
        monkeypatch.syspath_prepend(site)
        monkeypatch.setattr(sys, "dont_write_bytecode", True)
        names.append(name)
        sys.modules.pop(name, None)
        installed.cache_clear()

        def uninstall():
            points.unlink()
            installed.cache_clear()

        return uninstall

    yield install
    for name in names:
        sys.modules.pop(name, None)
    installed.cache_clear()
