"""Beginning a run's `run.json`, and telling whether a folder holds the beginning of the same run."""

from collections.abc import Mapping
from importlib.metadata import version
from typing import Any

import torch

from mrg.core.building.assembled_model import AssembledModel
from mrg.core.building.prepared_data import PreparedData
from mrg.core.contracts.splitter import SECTIONS
from mrg.core.data.layouts import MANIFEST
from mrg.core.distributed import DistributedContext
from mrg.core.errors import MrgError
from mrg.core.evaluation.protocol import find_protocol
from mrg.core.files import write_json, write_jsonl, write_text
from mrg.core.io.yaml import dump
from mrg.core.messages import setting
from mrg.core.modeling.precision import building_precision, is_too_coarse, resumed_precision
from mrg.core.provenance import software
from mrg.core.registry.discovery import Plugin, installed
from mrg.core.registry.options import built_on
from mrg.core.runs.folder import RunFolder
from mrg.core.runs.saved_recipe import saved_recipe
from mrg.core.runs.upgrade.record import FORMAT, RULES
from mrg.core.runs.upgrade.wrapped_pixels import refuse_resuming


def _plugins(data: PreparedData) -> list[Plugin]:
    """List the recipe's own plugins, those that they build on, and those that read the data."""
    recipe, layout = data.recipe, data.raw.layout
    plugins = [*(part.plugin for part in recipe.parts if part.plugin), find_protocol(recipe.protocol)]
    plugins += built_on(*data.metrics, *(labeler for _, labeler in data.labelers))
    plugins += [installed().find("dataset", layout)] if layout != MANIFEST else []
    splitter = recipe.data.split_reports
    return plugins + ([installed().find("splitter", splitter)] if isinstance(splitter, str) else [])


def first_record(
    assembled: AssembledModel,
    seed: int,
    device: torch.device,
    distributed: DistributedContext,
    hide_similar: bool,
    command: str,
) -> dict[str, Any]:
    """Return what `run.json` says before any training."""
    data, parameters = assembled.data, [p for member in assembled.members for p in member.parameters()]
    origins = {name: dict(origin) for name, part in assembled.model.parts.items() if (origin := part.weights_origin())}
    optional = {"overfit": data.overfit, "pretrained": origins, "sections": data.boundary and list(SECTIONS)}
    plugins = _plugins(data)
    return {
        "format": FORMAT,
        "rules": RULES,
        "finished": False,
        "versions": {name: version(name) for name in ("mrg-toolkit", "torch")},
        "plugins": {plugin.full_name: plugin.version for plugin in plugins},
        "command": command,
        "software": software(plugins),
        "seed": seed,
        "device": device.type,
        "precision": building_precision(assembled.model, device, distributed),
        "processes": distributed.size,
        "data": assembled.data_record(),
        "topics": data.topics,
        "max_tokens": assembled.max_tokens,
        "inputs": assembled.inputs(),
        "parameters": {
            "total": sum(p.numel() for p in parameters),
            "trainable": sum(p.numel() for p in parameters if p.requires_grad),
        },
        "timings": {},
        "similar_shown": not hide_similar,
    } | {key: value for key, value in optional.items() if value}


def _require_same_run(
    folder: RunFolder, data: PreparedData, saved: Mapping[str, Any], record: Mapping[str, Any]
) -> None:
    differences = {
        "another seed": saved["seed"] != record["seed"],
        "other data": saved["data"]["fingerprint"] != record["data"]["fingerprint"],
        "other pretrained weights": any(
            origin.get("sha256") != saved.get("pretrained", {}).get(name, origin).get("sha256")
            for name, origin in record.get("pretrained", {}).items()
        ),
        "another recipe": folder.recipe.exists() and saved_recipe(folder).fingerprint() != data.recipe.fingerprint(),
        "another precision": is_too_coarse(saved, data.recipe),
        "another --overfit": saved.get("overfit") != data.overfit,
    }
    refuse_resuming(folder, saved, data.recipe)
    other, elsewhere = [name for name, differs in differences.items() if differs], "choose another " + setting("out")
    if other == ["other data"] and saved["rules"]["reading"] < RULES["reading"]:
        cause = f"{folder.path} was begun with other data, or by a release that read its reports or images otherwise."
        raise MrgError(f"{cause} Build it again with " + setting("overwrite", True) + ", or " + elsewhere + ".")
    if other:
        cause = f"{folder.path} was begun with {' and '.join(other)}."
        raise MrgError(f"{cause} Resume it with the same command, or " + elsewhere + ".")


def claim_folder(folder: RunFolder, data: PreparedData, record: dict[str, Any], resume: bool, overwrite: bool) -> bool:
    """Make the folder this build's, and write its first files. Returns whether it is yet to be trained."""
    # Another build may have finished here while this one was checking.
    folder.check_free(may_hold_a_run=resume or overwrite)
    if overwrite:
        folder.clear()
    if folder.record.exists():
        _require_same_run(folder, data, saved := folder.read_record(), record)
        if saved["finished"]:
            return False
        record |= resumed_precision(data.recipe.precision, saved, record["precision"])
    write_json(folder.record, record)
    write_text(folder.recipe, dump(data.recipe.as_tree()))
    if not data.cache:
        data.vocabulary.save(folder.vocabulary)
        rows = (
            {"study_id": study.id, "patient_id": study.patient, "split": study.split, "scored": study.scored}
            | ({"near_duplicate": True} if study.id in data.splits.near_duplicates else {})
            | ({"images": images.hashes} if (images := data.splits.images.get(study.id)) else {})
            for study in data.splits.data.studies
        )
        write_jsonl(folder.splits, rows)
    return True
