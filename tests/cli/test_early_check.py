import subprocess
import sys

import pytest

from mrg.cli.early_check import check_early
from mrg.core import device
from mrg.core.errors import MrgError
from mrg.core.recipes.loading import load_recipe
from mrg.core.recipes.sections import PRECISIONS
from mrg.core.registry.discovery import installed
from mrg.core.registry.signatures import annotations_in_source, options_of

MISTAKES = {
    "decodr": "lstm",
    "decoder.widht": 3,
    "decoder.heads": 0,
    "encoders.report.use": "bilstn",
    "stages.write.epochs": "many",
    "search.beam": 2,
    "metrics": ["blue"],
    "data.encoding": "klingon",
    "precision": "fp8",
}


def listed(check):
    with pytest.raises(MrgError) as raised:
        check("deltanet", MISTAKES)
    return {line for line in str(raised.value).splitlines() if line.startswith("  - ")}


def test_it_words_each_mistake_as_the_full_check_does():
    early = listed(check_early)
    assert len(early) == len(MISTAKES) and early <= listed(load_recipe)


def test_the_command_reports_them_without_importing_torch():
    code = """
import sys
from mrg.cli import main
try:
    main(["build", "--recipe", "deltanet", "--set", "decoder.widht=3", "--set", "stages.write.lr=fast"])
finally:
    print(*sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)
    assert "Did you mean 'width'?" in done.stderr and "stages.write.lr: should be" in done.stderr
    assert "mrg.cli" in (modules := done.stdout.split()) and not {"torch", "transformers"} & set(modules)


def test_options_that_are_read_from_source_are_those_of_the_class():
    plugins = [plugin for plugin in installed().plugins if plugin.distribution == "mrg-toolkit"]
    read = {plugin: names for plugin in plugins if (names := annotations_in_source(plugin.target, "__init__"))}
    assert len(read) > 20 and all(list(names) == list(options_of(plugin.load())) for plugin, names in read.items())
    assert annotations_in_source("absent.module:Plugin", "__init__") is None


def test_each_precision_has_its_type():
    assert ("auto", *device.PRECISIONS) == PRECISIONS
