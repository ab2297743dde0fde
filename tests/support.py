"""Tiny models and data for the tests."""

import csv
import json
from pathlib import Path

import torch

from mrg.core.batching.loader import Key
from mrg.core.building.assembled_model import AssembledModel
from mrg.core.building.prepared_data import PreparedData
from mrg.core.device import to_device
from mrg.core.findings.reading import fitted_extractor
from mrg.core.generation.generator import Generator
from mrg.core.generation.reranking import make_reranker, reranker_context
from mrg.core.modeling.precision import building_precision
from mrg.core.modeling.retrieval import RetrievalIndex
from mrg.core.modeling.tokenizer import FittedTokenizer
from mrg.core.recipes.loading import load_recipe
from mrg.core.recipes.settings import VocabularySettings
from mrg.core.registry.events import Events
from mrg.core.runs.plugin_state import read_state, save_state
from mrg.core.training.losses import StageLosses
from mrg.core.training.trainer import Trainer
from mrg.core.training.validation import Validator
from mrg.sdk import Memory, Setup

WITHOUT_PLAN = str(Path(__file__).with_name("without-plan.yaml"))

TEXTS = ["The heart is normal.", "There is a 1.5 cm nodule.", "No nodule is seen, and the heart is enlarged."]

IMAGE = {
    "use": "torchvision",
    "name": "resnet18",
    "weights": "none",
    "size": 32,
    "drop_blocks": 3,
    "blocks": None,
    "grid": None,
    "finetune": None,
    "frozen": True,
}
"""Untrained on purpose: the tests check mechanisms, and must not wait for a download."""

TINY_DELTANET = {
    "encoders.image": IMAGE,
    "encoders.report.width": 16,
    "fusions.delta.width": 16,
    "decoder": {"width": 32, "heads": 2},
    "stages.write": {"epochs": 3, "min_epochs": 0, "average": False, "lr": 0.02, "batch_size": 4},
}
TINY_THREE_MODULE = {
    "encoders.image": IMAGE,
    "encoders.history": {"width": 16, "heads": 2},
    "fusions.disease.width": 16,
    "fusions.plan.width": 16,
    "decoder": {"width": 16, "heads": 2, "layers": 2},
    "interpreter": {"width": 16, "heads": 2},
    "stages": {stage: {"epochs": 2, "min_epochs": 0, "average": False} for stage in ("interpret", "write", "refine")},
}
ENSEMBLE = {
    "ensemble": 2,
    "labelers": ["columns"],
    "retriever": {"standardise": True, "topic_weight": 0.5},
    "fusions.disease": {"use": "disease", "width": 8, "balance": True, "threshold": "tuned"},
    "decoder.reads": ["delta.current", "delta.text", "disease"],
    "stages.write": {
        "losses": {"disease.states": 1},
        "epochs": 2,
        "min_epochs": 0,
        "lr": 0.02,
        "batch_size": 8,
        "average": True,
        "augment": 1,
        "lr_factors": {"delta": 0.5},
    },
    "stages.reward": {"losses": {"decoder.reward": 1}, "reward": {"bleu-2": 1}, "reward_samples": 2, "epochs": 1},
    "search": {
        "max_tokens": 12,
        "samples": 4,
        "tune": {"temperature": [50, 0.5, 20]},
    },
    "rerankers.mbr": {"consensus": {"bleu-2": 1, "cider": 0.1}, "neighbours": 5, "borrow": 0.2},
    "metrics": ["bleu", "cider"],
}
"""Changes to the tiny DeltaNet that put most ways of training and searching into one build."""


def vocabulary(texts=TEXTS, **settings):
    return FittedTokenizer.fit(texts, VocabularySettings(**{"min_count": 1} | settings))


def setup(inputs=None, **facts):
    torch.manual_seed(0)
    return Setup(vocabulary(), inputs or {}, **facts)


def experiment(data, changes=None, recipe=WITHOUT_PLAN, tiny=TINY_DELTANET):
    """The untrained models and their samples, for tests that need no whole build."""
    return assembled(load_recipe(recipe, tiny | (changes or {})), data)


def assembled(recipe, data, events=None):
    return AssembledModel(PreparedData(recipe, data, events or Events()), 0, events or Events())


class Workbench:
    """An experiment's model on a device, with datasets whose priors come from the patients' histories."""

    def __init__(self, made, device="cpu"):
        self.data, self.recipe, self.model, self.device = made.data, made.data.recipe, made.model, torch.device(device)
        precision = building_precision(made.model, self.device)
        self.ensemble, data = made.on_device(self.device, precision, store=False), made.data
        index = RetrievalIndex(data.history)
        train, val, self.test = (index.with_priors(made.retriever, each) for each in (data.train, data.val, data.test))
        self.train, self.val = made.datasets(train, val)

    def stage_losses(self, stage):
        return StageLosses(self.ensemble, stage, self.data.utility)

    def fit(self, dataset, path, events):
        validator = Validator(self.val, [], self.data.utility, self.data.findings, 0.0, events)
        return Trainer(self.ensemble, dataset, validator, path, seed=0).fit()

    def drafts(self):
        context = reranker_context(self.ensemble, self.data.findings, self.data.wording, self.data.utility, None, None)
        rerankers = [make_reranker(part, context, {}) for part in self.recipe.rerankers.values()]
        generator = Generator(self.ensemble, self.recipe.search, rerankers)
        return [each.report for batch in generator.generate(self.test) for each in batch]

    def first(self, count):
        return [self.train[Key(index)] for index in range(count)]

    def batches(self, stage, labelled):
        return to_device(self.stage_losses(stage).collator()(labelled), self.device)

    def losses(self, stage, labelled):
        (batch,) = self.batches(stage, labelled)
        return self.stage_losses(stage)(batch)


def memory(axes, *sizes, holes=()):
    """Random values [batch, *axes, width]. Masked places hold huge values, so that a leak shows."""
    values, mask = torch.randn(*sizes), torch.ones(sizes[:-1], dtype=torch.bool)
    for hole in holes:
        values[hole], mask[hole] = 1e3, False
    return Memory(values, mask, tuple(axes))


def read_rows(manifest):
    """A manifest's rows, with absolute image paths."""
    with manifest.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    return [row | {"images": "|".join(str(manifest.parent / p) for p in row["images"].split("|"))} for row in rows]


def write_rows(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def read_jsonl(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def predictions(run):
    return read_jsonl(run.path / "predictions.jsonl")


def findings_of(text, extractor=None):
    return fitted_extractor(extractor).extract([text])[0]


def as_flags(overrides):
    return [word for key, value in overrides.items() for word in ("--set", f"{key}={json.dumps(value)}")]


def forget_checksums(run):
    """Make a run's folder like one from before runs had checksums, so that a test may alter its files."""
    record = json.loads((run / "run.json").read_text())
    del record["checksums"]
    (run / "run.json").write_text(json.dumps(record))


def as_format(run, number):
    """Give a run's folder the record and the fitted files of an earlier format."""
    record = json.loads((run / "run.json").read_text())
    for key in ("checksums", "rules", *["wording"] * (number < 3), *["findings"] * (number < 2)):
        record.pop(key, None)
    if findings := record.get("findings"):
        record["findings"] = {"topics": findings["topics"] + findings["wording"], "unknowable": None}
    trials = [{"search": trial["search"], "merit": trial["score"]} for trial in record.get("tuning", ())]
    (run / "run.json").write_text(json.dumps(record | {"format": number, "tuning": trials}))
    if (path := run / "fitted" / "mbr.safetensors").exists() and number > 1:
        state = read_state(path, torch.device("cpu"))
        findings = {key: state.pop(key) for key in ("prevalence", "mean_length")}
        save_state({"findings": findings, **state, "confidence": None}, path.rename(path.with_stem("findings")))
    path.unlink(missing_ok=True)
    return run
