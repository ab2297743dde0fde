"""Making the model of a finished run from its folder alone: no training data, no network, no code from it."""

from dataclasses import dataclass
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_model

from mrg.core.contracts.components import Setup
from mrg.core.contracts.retriever import Retriever
from mrg.core.data.encoding import read_text
from mrg.core.errors import MrgError
from mrg.core.model.network import Model
from mrg.core.model.vocabulary import FittedVocabulary
from mrg.core.recipes.loading import check_recipe
from mrg.core.recipes.recipe import Recipe
from mrg.core.recipes.syntax import parse
from mrg.core.runs.bank import Bank
from mrg.core.runs.folder import RunFolder


@dataclass
class Opened:
    model: Model
    retriever: Retriever | None
    bank: Bank | None


def saved_recipe(folder: RunFolder) -> Recipe:
    tree = parse(read_text(folder.recipe), str(folder.recipe))
    if not isinstance(tree, dict):
        raise MrgError(f"{folder.recipe} is damaged. Restore it, or build the run again.")
    return check_recipe(tree, str(folder.recipe))


def open_model(folder: RunFolder, record: dict[str, Any], device: torch.device) -> Opened:
    recipe = saved_recipe(folder)
    retriever = recipe.retriever.make() if recipe.retriever else None
    try:
        setup = Setup(
            FittedVocabulary.load(folder.vocabulary),
            topics=tuple(record["topics"]),
            priors=retriever.k if retriever else 0,
            pretrained=False,
        )
        model = Model(recipe, setup, saved=folder.components)
        load_model(model, folder.weights)
        bank = Bank(folder.bank) if recipe.wiring.finder else None
    except (OSError, SafetensorError, RuntimeError, ValueError, KeyError) as error:
        raise MrgError(f"The run {folder.path} is incomplete or damaged: {error}") from error
    model.max_tokens = record["max_tokens"]
    # Drafting leaves no trace of a patient's images in the cache.
    model.connect(device, disk=False, banked=bank.pixels if bank else None)
    return Opened(model, retriever, bank)
