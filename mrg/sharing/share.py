"""Sharing a run: write what drafting needs, open that copy, and measure it against the original."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import torch

from mrg.core.building.splits import Splits
from mrg.core.data.identifiers import Redactor
from mrg.core.defaults import DEFAULTS
from mrg.core.errors import MrgError
from mrg.core.files import write_json, write_text
from mrg.core.io.yaml import dump
from mrg.core.modeling.sections import ImpressionBoundary
from mrg.core.modeling.tokenizer import FittedTokenizer
from mrg.core.prediction.predictor import Predictor
from mrg.core.recipes.layers import Tree
from mrg.core.recipes.parts import read_part
from mrg.core.recipes.recipe import Recipe
from mrg.core.registry.events import Events
from mrg.core.runs.checksums import with_checksums
from mrg.core.runs.folder import RunFolder
from mrg.core.runs.loading import open_run
from mrg.core.runs.saved_recipe import saved_recipe
from mrg.core.runs.shared import SHARED
from mrg.core.runs.stored_run import saved_members, tuned_settings
from mrg.core.runs.upgrade.record import RULES
from mrg.core.text import counted
from mrg.sharing.card import model_card, original_test
from mrg.sharing.files import (
    check_destination,
    component_files,
    copy_component_files,
    copy_weights,
    staging,
    without_folder,
)
from mrg.sharing.rarity import common_tokens, shared_boxes, shared_topics
from mrg.sharing.recipe import decodings, shared_tree
from mrg.sharing.validation import Validation

_RECORD_KEYS = ("format", "rules", "finished", "versions", "seed", "precision", "max_tokens", "inputs", "sections")


def _has_the_same_studies(splits: Splits, source: RunFolder) -> bool:
    """Tell whether data has the run's studies, with their patients and splits, whatever is read of them."""
    rows = source.read_splits() if source.splits.exists() else ()
    then = {(row["study_id"], row["patient_id"], row["split"]) for row in rows}
    return then == {(study.id, study.patient, study.split) for study in splits.data.studies}


def _read_data(
    source: RunFolder, recipe: Recipe, record: Mapping[str, Any], given: Path | None, events: Events
) -> Splits:
    path = given or Path(record["data"]["path"])
    why = "Sharing needs the run's own data, to count the patients who use each word and to validate the copy"
    if not path.exists():
        raise MrgError(f"{why}, and {path} does not exist. Give its present place with --data.")
    splits = Splits(recipe, path, events)
    if splits.fingerprint == record["data"]["fingerprint"]:
        return splits
    if record["rules"]["reading"] == RULES["reading"] or not _has_the_same_studies(splits, source):
        raise MrgError(f"{why}, and the studies of {path} differ from those. Give the unchanged data with --data.")
    events.warn(
        f"{path} has the run's studies, but some texts or images differ from what it was built on: they were changed, "
        "or this release reads them otherwise. Words are counted, and the copy is validated, on them as they are now."
    )
    return splits


def _shared_record(record: Mapping[str, Any], tree: Tree, topics: Sequence[str]) -> dict[str, Any]:
    entries = [tree["retriever"], tree["decoder"], tree["interpreter"], *tree["labelers"], *tree["metrics"]]
    uses = {entry["use"] for entry in (*entries, *tree["encoders"].values(), *tree["fusions"].values()) if entry}
    data, origins = record["data"], record.get("pretrained", {})
    return {key: record[key] for key in _RECORD_KEYS if key in record} | {
        "plugins": {name: each for name, each in record["plugins"].items() if uses & {name, name.partition(":")[2]}},
        "data": {"path": None, "synthetic": data["synthetic"], "splits": data["splits"]}
        | {key: data[key] for key in ("cohort", "least_images") if key in data},
        "topics": list(topics),
        "pretrained": {name: without_folder(origin) for name, origin in origins.items()},
        SHARED: {},
    }


def _write_weights(source: RunFolder, target: RunFolder, tokens: Sequence[int], vocabulary_size: int) -> None:
    """Write each member's weights, in the shapes that the recipe and the vocabulary in `target` give them."""
    record, vocabulary = target.read_record(), FittedTokenizer.load(target.vocabulary)
    members = saved_members(target, record, saved_recipe(target), vocabulary, tuple(record["topics"]))
    for number, member in enumerate(members):
        paths = (folder.of_member(folder.weights, number) for folder in (source, target))
        copy_weights(next(paths), next(paths), member, tokens, vocabulary_size)


def _left_out(recipe: Recipe, decodings: Sequence[Tree], best: int, shared: Mapping[str, Any]) -> list[str]:
    least, tokens, topics = shared["min_patients"], shared["tokens"], shared["topics"]
    said = [
        "All reports, images, image features and ids; the test drafts, the log and the page; local paths.",
        f"{tokens['removed']:,} of {counted(tokens['of'], 'token')}, {tokens['characters']:,} of them single "
        f"characters, with their weights: fewer than {least} training patients use them.",
    ]
    if topics["withheld"]:
        said.append(
            f"The names of {topics['withheld']} of {counted(topics['of'], 'topic')}: fewer than {least} training "
            "patients have them. Their weights stay, under a number."
        )
    if recipe.wiring.retrieval_encoder:
        said.append(
            "Similar cases, as priors and as pseudo-references. Only a patient's own earlier studies serve as priors. "
            "A model that was trained to read similar cases drafts differently without them: see the scores."
        )
    if [part.use for part in recipe.deidentifiers] != list(DEFAULTS["deidentifiers"]):
        said.append("The run's own choice of de-identifiers. The copy's texts and drafts get the default ones.")
    if recipe.extractor.as_tree() != read_part("extractor", DEFAULTS["extractor"], "", []).as_tree():
        said.append("The run's own extractor and terms. The copy's drafts are read by the default one.")
    if recipe.guards.keys() != DEFAULTS["guards"].keys():
        said.append("The run's own guards. The copy's drafts get the default ones.")
    if recipe.rerankers.keys() != DEFAULTS["rerankers"].keys():
        said.append("The run's own rerankers, which were fitted on training reports.")
    if len(decodings) > 1:
        chosen = "consensus without training reports" if "rerankers" in decodings[0] else "sampling"
        said.append(f"The run's own search. Chosen on validation: {'beam search' if best else chosen}.")
    return said


def share_run(
    run: Path, out: Path, data: Path | None, min_patients: int, device: torch.device, events: Events
) -> dict[str, Any]:
    """Write the shared copy of `run` to `out`, and return what was left out and how the scores changed."""
    source = RunFolder(run)
    record = source.finished_record()
    if SHARED in record:
        raise MrgError(f"{run} is a shared run already. Copy the folder as it is.")
    check_destination(out, run)
    recipe = (stored := open_run(source, record)).recipe
    files = component_files(source, recipe)
    splits = _read_data(source, recipe, record, data, events)
    # Words and topics are counted without identifiers, so that a name is left out however many reports have it.
    redacted = splits.redacted(Redactor([part.make() for part in recipe.deidentifiers]).find_in(splits.data.studies))
    train = [sample.study for sample in redacted.train]
    if (patients := len({study.patient for study in train})) < min_patients:
        raise MrgError(f"The run was trained on {counted(patients, 'patient')}, and --min-patients is {min_patients}.")

    validation, vocabulary = Validation(recipe, splits, train, events), stored.vocabulary
    tokens = common_tokens(vocabulary, recipe, train, min_patients)
    topics = shared_topics(record["topics"], recipe, train, validation.studies, min_patients)
    before = validation.drafts(Predictor(stored, device), "Validating the original")

    tree = shared_tree(recipe, {name for name, each in record.get("pretrained", {}).items() if each.get("folder")})
    files = [path for path in files if path.parent.name in (*tree["encoders"], *tree["fusions"], *tree)]
    choices, kept = decodings(recipe, tuned_settings(record)), _shared_record(record, tree, topics.names)
    if "boxes" in record:
        kept["boxes"] = shared_boxes(record["boxes"], train, min_patients)
    with staging(out) as path:
        target = RunFolder(path)
        write_json(target.record, kept)
        write_text(target.recipe, dump(tree | choices[0]))
        vocabulary.keeping(tokens).save(target.vocabulary)
        if "sections" in record:
            ImpressionBoundary.fit(train, min_patients).save(target.sections)
        copy_component_files(files, target)

        def opened(decoding: Tree) -> Predictor:
            write_text(target.recipe, dump(tree | decoding))
            return Predictor(open_run(target, kept), device)

        try:
            _write_weights(source, target, tokens, vocabulary.size)
            candidates = [validation.drafts(opened(decoding), "Validating the copy") for decoding in choices]
        except MrgError as error:
            raise MrgError(f"Without its patient data and local files, the run {run} does not open. {error}") from error
        predictor = opened(choices[best := validation.best(candidates)])

        removed = set(vocabulary.pieces()) - set(vocabulary.keeping(tokens).pieces())
        shared = kept[SHARED] = {
            "min_patients": min_patients,
            "tokens": {
                "of": vocabulary.size,
                "removed": len(removed),
                "characters": sum(len(piece) == 1 for piece in removed),
            },
            "topics": {"of": len(topics.names), "withheld": topics.withheld},
            "validation": validation.compare(before, candidates[best], topics.present),
            "memorisation": validation.memorisation(predictor, candidates[best]) if recipe.decoder else None,
            "original_test": original_test(json.loads(source.metrics.read_bytes()))
            if source.metrics.exists()
            else None,
        }
        shared["left_out"] = _left_out(recipe, choices, best, shared)
        written = (each for each in path.rglob("*") if each.is_file() and each != target.record)
        shared["files"] = sorted(each.relative_to(path).as_posix() for each in written)
        write_json(target.record, with_checksums(target, kept))
        write_text(path / "README.md", model_card(kept, predictor.recipe))
    return {"out": str(out), "synthetic": kept["data"]["synthetic"], **shared}
