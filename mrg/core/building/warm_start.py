"""The warm start: beginning from another run's weights."""

import json
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn

from mrg.core.contracts.study import Study
from mrg.core.contracts.vocabulary import Vocabulary
from mrg.core.errors import MrgError, suggest, together
from mrg.core.io.tensors import read_unstored
from mrg.core.modeling.model import Model
from mrg.core.modeling.tokenizer import FittedTokenizer
from mrg.core.recipes.recipe import Recipe
from mrg.core.registry.events import Events
from mrg.core.runs.download import locate_run
from mrg.core.runs.folder import RunFolder
from mrg.core.runs.loading import open_run
from mrg.core.runs.stored_run import located_in


def _sources(recipe: Recipe, earlier: Recipe, path: Path) -> dict[str, str]:
    """Return the components that begin from the earlier run, each with its name there."""
    ours, theirs = recipe.components, earlier.components
    if not recipe.init_components:
        same = {name: name for name, part in ours.items() if name in theirs and theirs[name].plugin == part.plugin}
        if not same:
            raise MrgError(
                f"init_from: no component of {path} has the name and plugin of one of this recipe's. It has "
                f"{', '.join(f'{name} ({part.use})' for name, part in theirs.items())}; see init_components."
            )
        return same
    problems = []
    for name, source in recipe.init_components.items():
        if name not in ours:
            problems.append(f"{name}: this recipe has no such component. {suggest(name, ours)}")
        elif source not in theirs:
            problems.append(f"{name}: that run has no component '{source}'. {suggest(source, theirs)}")
        elif theirs[source].plugin != ours[name].plugin:
            problems.append(f"{name}: it uses {ours[name].use}, and that run's '{source}' uses {theirs[source].use}.")
    if problems:
        raise together(f"init_components: these cannot begin from {path}", problems)
    return recipe.init_components


class WarmStart:
    """Gives components the weights of their counterparts in another run."""

    def __init__(self, path: Path, recipe: Recipe) -> None:
        self.run = open_run(RunFolder(locate_run(path)))
        """Its vocabulary is extended. Weights can repeat what they learnt, so its wording is inherited with them."""
        self._folder, self._record, self._earlier = self.run.folder, self.run.record, self.run.recipe
        theirs = self._earlier.components
        self._names = _sources(recipe, self._earlier, path)
        self.saved = {
            name: self._folder.components / source
            for name, source in self._names.items()
            if theirs[source].options == recipe.components[name].options
        }
        """The components that need no download, and where their files are."""

    def _fits(self, old: Tensor, new: Tensor, vocabulary: Vocabulary) -> bool:
        """Tell whether `old` can be copied into `new`. As the vocabulary grows, old words keep their rows."""

        def grown(before: int, now: int) -> bool:
            # Where the decoder brings a vocabulary of its own, the text encoders still use the fitted one.
            fitted = isinstance(vocabulary, FittedTokenizer)
            return before == self.run.vocabulary.size and (now == vocabulary.size if fitted else now > before)

        return old.dim() == new.dim() and all(a == b or grown(a, b) for a, b in zip(old.shape, new.shape, strict=True))

    def _require_same_base(self, name: str, component: Any) -> None:
        """Refuse to put what was trained on one base model, which that run does not hold, on top of another."""
        theirs, ours = self._record.get("pretrained", {}).get(self._names[name], {}), component.weights_origin()
        if ours and ours.get("sha256") != theirs.get("sha256"):
            raise MrgError(
                f"init_from: {name} has other pretrained weights than in {self._folder.path}, which does not hold its "
                f"own. Name the same model and revision: {json.dumps(theirs)}."
            )

    @torch.no_grad()
    def _copy(self, model: Model, weights: dict[str, Tensor], relearnt: Collection[str]) -> list[str]:
        """Copy the weights that fit, and return the components that have others too, such as a further layer."""
        problems, partly, unstored = [], [], read_unstored(self._folder.weights)
        for name, source in self._names.items():
            if (component := model._modules.get(f"part-{name}")) is None:
                continue  # A frozen encoder, which the first member holds for all.
            # Tied weights were saved under the last of their names.
            tensors = {id(tensor): (key, tensor) for key, tensor in component.state_dict(keep_vars=True).items()}
            for key, tensor in tensors.values():
                old = weights.get(f"part-{source}.{key}")
                if old is None and f"part-{source}.{key}" in unstored:
                    self._require_same_base(name, component)
                elif old is None:
                    partly += [name] if isinstance(tensor, nn.Parameter) else []
                elif self._fits(old, tensor, model.vocabulary):
                    tensor[tuple(map(slice, old.shape))] = old
                elif name not in relearnt:
                    problems.append(f"{name}: {key} is {list(tensor.shape)} here, and {list(old.shape)} there.")
                    break
        if problems:
            raise together(f"init_from: these sizes differ from those of {self._folder.path}", problems)
        return partly

    def adopt(self, members: Sequence[Model], held_out: Sequence[Study], events: Events) -> None:
        """Copy the weights into the members, and warn if that run trained on any of the `held_out` studies."""
        model = members[0]
        path, other_topics = self._folder.path, tuple(self._record["topics"]) != model.topics
        of_topics = [name for name in self._names if other_topics and model.parts[name].needs_topics]
        of_boxes = [name for name in self._names if name == model.recipe.wiring.locator]
        relearnt = of_topics + of_boxes * (located_in(self._record) != model.located)
        try:
            first, partly = load_file(self._folder.weights), []
            for number, member in enumerate(members):
                source = number % self._earlier.ensemble
                weights = first | (load_file(self._folder.of_member(self._folder.weights, source)) if source else {})
                partly += self._copy(member, weights, relearnt)
            rows = () if self._folder.is_shared() else self._folder.read_splits()
            trained = [row for row in rows if row["split"] == "train"]
            ids, patients = ({row[key] for row in trained} for key in ("study_id", "patient_id"))
        except (OSError, SafetensorError, ValueError, KeyError) as error:
            raise MrgError(f"init_from: the run {path} is incomplete or damaged: {error}") from error
        fresh = [name for name in model.parts if name not in self._names]
        events.say(f"From {path}: {', '.join(self._names)}." + (f" New: {', '.join(fresh)}." if fresh else ""))
        if partly:
            events.warn(f"{path} has only some of the weights of {', '.join(dict.fromkeys(partly))}. The rest are new.")
        if relearnt:
            events.warn(f"The topics differ from those of {path}, so what it knew of each must be learnt again.")
        if self._folder.is_shared():
            events.warn(
                f"{path} is a shared run, without ids. Whether it trained on your held-out patients is unknown."
            )
        if seen := [study.id for study in held_out if study.id in ids or study.patient in patients]:
            events.warn(
                f"{len(seen)} validation or test studies, such as '{seen[0]}', have the id or the patient of a "
                f"training study of {path}. If they are the same people, the scores will be too good."
            )
