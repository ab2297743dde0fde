"""Which memory flows where, worked out without running anything."""

from collections.abc import Collection, Iterable, Mapping
from graphlib import CycleError, TopologicalSorter

from mrg.core.batching.samples import COLUMN, TARGET, input_axes
from mrg.core.contracts.components import ImageEncoder, PromptedDecoder, TextDecoder, TextEncoder, TokenDecoder
from mrg.core.contracts.locator import Locator
from mrg.core.contracts.memory import Shape
from mrg.core.data.positions import Position
from mrg.core.errors import MrgError, suggest
from mrg.core.io.table_header import column_name
from mrg.core.recipes.parts import Part

IMAGE_INPUTS = ("images", "prior.images")
TEXT_INPUTS = ("indication", "prior.report", TARGET, f"{COLUMN}NAME")
PROMPT_INPUTS = ("images", "indication", "prior.report", f"{COLUMN}NAME")
OWN = "retriever.own"
"""A memory that the core gives: 1 for a prior from the patient's own history, 0 for another patient's."""
POSITION = "images.position"
"""Another: where each of the study's images lies in its series, as the fields of a `Position`."""
CORE_SHAPES = {OWN: Shape(1, ("prior",)), POSITION: Shape(len(Position._fields), ("view",))}
CHECKLIST = "checklist"
"""A classifier's probabilities, which other fusions can read as a memory [topic, 1]."""


def owner(name: str) -> str:
    """Return the component that gives a memory or a loss."""
    return name.partition(".")[0]


class Wiring:
    """Resolves what each component reads. A memory's full name is `component.result`, or `encoder.input`."""

    def __init__(
        self,
        encoders: Mapping[str, Part],
        fusions: Mapping[str, Part],
        decoder: Part | None,
        retriever: Part | None,
        problems: list[str],
    ) -> None:
        self._problems = problems
        self._encoders = encoders
        self._unknown = {name for name, part in fusions.items() if part.cls is None}
        self.gives = {name: self._encoder_inputs(part, retriever) for name, part in encoders.items()}
        if retriever:
            self.gives["retriever"] = ["own"]
        for name, part in fusions.items():
            if part.cls:
                self.gives[name] = self._names(part) if part.cls.reads is None else list(part.cls.gives)
        self.checklists = [
            f"{name}.{CHECKLIST}"
            for name, part in fusions.items()
            if part.cls and part.cls.needs_topics and part.cls.losses
        ]
        """Those of the classifiers: the fusions that have topics and a loss."""
        self.reads = {name: self._fusion_slots(part) for name, part in fusions.items() if part.cls}
        """For each fusion and the decoder: its slots, and the full names of the memories in them."""
        if decoder:
            self.reads["decoder"] = self._resolve(
                decoder, {name: name for name in self._decoder_names(decoder, fusions)}
            )
        self.planners = {
            name: owner(memory)
            for name in fusions
            for memory in self.reads.get(name, {}).values()
            if memory in self.checklists
        }
        """Each fusion that reads a checklist, with its classifier. The rerankers read what it decides."""
        self._prompted = bool(decoder and decoder.is_a(PromptedDecoder))
        declares = self._prompted or (decoder and decoder.is_a(TextDecoder))
        self.prompt = self._prompt_inputs(decoder, retriever) if decoder and declares else None
        """The inputs that a prompted decoder reads itself, or a text decoder that names them."""
        self.order = self._fusion_order(fusions)
        self.locator, self.box_encoder = self._locator(fusions)
        """The fusion that finds boxes, and the encoder on whose pictures they lie."""
        self.drafting = [name for name in self.reads if name != self.locator and not self._reads_target(name)]
        """The fusions and the decoder, without the locator and those that depend on the target report."""
        if decoder and "decoder" not in self.drafting:
            problems.append(
                f"decoder.reads: it depends on '{TARGET}', the report that it is to write. Only a fusion that serves "
                "a loss, and that the decoder does not read, may."
            )
        self.retrieval_encoder = self._retriever_encoder(retriever)
        """The encoder whose features the retriever compares."""

    def needs(self, components: Iterable[str]) -> set[str]:
        """Return every memory that must be computed to run these components."""
        needed: set[str] = set()
        waiting = list(components)
        while waiting:
            new = set(self.reads.get(waiting.pop(), {}).values()) - needed
            needed |= new
            waiting += map(owner, new)
        return needed

    def inputs(self, components: Iterable[str]) -> dict[str, list[str]]:
        """Return the encoders that these components depend on, each with the inputs that it must encode."""
        needed = self.needs(components)
        wanted = {name: [i for i in self.gives[name] if f"{name}.{i}" in needed] for name in self._encoders}
        return {name: inputs for name, inputs in wanted.items() if inputs}

    def batch_inputs(self, components: Collection[str]) -> dict[str, list[str]]:
        """Return all that a batch must hold to run these components: `inputs`, and the decoder's prompt."""
        prompt = {"decoder": self.prompt or []} if self._prompted and "decoder" in components else {}
        return self.inputs(components) | prompt

    def _reads_target(self, name: str) -> bool:
        return any(TARGET in inputs for inputs in self.inputs([name]).values())

    def _names(self, part: Part) -> list[str]:
        """Turn the part's `reads` into a list, and return it."""
        names = [part.reads] if isinstance(part.reads, str) else part.reads
        if not (isinstance(names, list) and all(isinstance(name, str) for name in names)):
            self._problems.append(f"{part.where}.reads: should be a list of names, not {part.reads!r}.")
            names = []
        part.reads = list(dict.fromkeys(names))
        return list(part.reads)

    def _encoder_inputs(self, part: Part, retriever: Part | None) -> list[str]:
        if part.reads is None:
            part.reads = []
        valid = TEXT_INPUTS if part.is_a(TextEncoder) else (*IMAGE_INPUTS, *(() if part.cls else TEXT_INPUTS))
        self._check_inputs(f"{part.where}.reads", self._names(part), valid, retriever)
        return list(part.reads)

    def _prompt_inputs(self, decoder: Part, retriever: Part | None) -> list[str] | None:
        try:
            names = decoder.cls.prompt_inputs_for(decoder.options)
        except MrgError as error:
            self._problems.append(f"decoder: {error}")
            return []
        except KeyError:
            if not self._problems:  # Else an option is faulty, which has been reported.
                raise
            return []
        if names is None:
            return None
        self._check_inputs("decoder", names, PROMPT_INPUTS + (() if self._prompted else ("prior.images",)), retriever)
        return list(names)

    def _check_inputs(self, where: str, names: Iterable[str], valid: Collection[str], retriever: Part | None) -> None:
        for name in names:
            if name.startswith(COLUMN) and name != COLUMN and f"{COLUMN}NAME" in valid:
                if name != (plain := COLUMN + column_name(name.removeprefix(COLUMN))):
                    self._problems.append(f"{where}: write '{name}' as '{plain}', in lower case with underscores.")
            elif name not in valid:
                self._problems.append(f"{where}: it cannot read '{name}'. {suggest(name, valid)}")
            elif name.startswith("prior.") and retriever is None:
                self._problems.append(f"{where}: '{name}' needs a 'retriever' to choose the priors.")

    def _meanings(self, name: str) -> list[str]:
        """List the memories that `name` may mean: it is a full name, an encoder's input, or a component."""
        full = [f"{component}.{result}" for component, results in self.gives.items() for result in results]
        if name in (*full, *self.checklists, POSITION):
            return [name]
        if name == CHECKLIST:
            return self.checklists
        if input_axes(name) is not None:
            return [f"{encoder}.{name}" for encoder in self._encoders if name in self.gives[encoder]]
        return [memory for memory in full if owner(memory) == name]

    def _resolve(self, part: Part, slots: Mapping[str, str]) -> dict[str, str]:
        resolved = {}
        for slot, name in slots.items():
            meanings = self._meanings(name)
            if len(meanings) == 1:
                resolved[slot] = meanings[0]
            elif meanings:
                self._problems.append(f"{part.where}.reads: '{name}' could be {' or '.join(meanings)}. Say which.")
            elif input_axes(name) is not None:
                self._problems.append(f"{part.where}.reads: no encoder reads '{name}'. Add it to an encoder's 'reads'.")
            elif name == CHECKLIST:
                self._problems += [f"{part.where}.reads: no fusion classifies topics. Add one."] * (not self._unknown)
            elif owner(name) not in self._unknown:
                valid = [r if c in self._encoders else f"{c}.{r}" for c, results in self.gives.items() for r in results]
                valid += [POSITION] if name.startswith("images.") or "position" in name else []
                self._problems.append(f"{part.where}.reads: no memory is called '{name}'. {suggest(name, valid)}")
        return resolved

    def _fusion_slots(self, part: Part) -> dict[str, str]:
        if part.cls.reads is None:
            return self._resolve(part, {name: name for name in part.reads})
        defaults, given = part.cls.reads, part.reads or {}
        if not (isinstance(given, dict) and all(isinstance(name, str) for name in given.values())):
            example = ", ".join(f"{slot}: {name}" for slot, name in defaults.items())
            self._problems.append(f"{part.where}.reads: should give slots their memories, as in {{{example}}}.")
            given = {}
        for slot in given:
            if slot not in defaults:
                self._problems.append(f"{part.where}.reads.{slot}: unknown slot. {suggest(slot, defaults)}")
        part.reads = {
            slot: given.get(slot, default)
            for slot, default in defaults.items()
            if slot in given or slot not in part.cls.optional or self._meanings(default)
        }
        return self._resolve(part, part.reads)

    def _decoder_names(self, decoder: Part, fusions: Mapping[str, Part]) -> list[str]:
        if decoder.reads is None:
            if decoder.is_a(TokenDecoder) and not decoder.is_a(PromptedDecoder):
                results = ", ".join(f"{c}.{r}" for c in fusions or self.gives for r in self.gives.get(c, ()))
                self._problems.append(
                    f"decoder.reads: list the memories that it reads. There are: {results or 'none'}."
                )
            decoder.reads = []
        return self._names(decoder)

    def _fusion_order(self, fusions: Mapping[str, Part]) -> list[str]:
        graph = {name: [owner(memory) for memory in self.reads.get(name, {}).values()] for name in fusions}
        try:
            return [name for name in TopologicalSorter(graph).static_order() if name in fusions]
        except CycleError as error:
            self._problems.append(f"fusions: they read each other in a circle: {' -> '.join(error.args[1])}.")
            return list(fusions)

    def _locator(self, fusions: Mapping[str, Part]) -> tuple[str | None, str | None]:
        if not (names := [name for name, part in fusions.items() if part.is_a(Locator)]):
            return None, None
        encoders = [name for name, inputs in self.inputs(names[:1]).items() if "images" in inputs]
        if names[1:]:
            self._problems.append(f"fusions: {' and '.join(names)} both find boxes. Keep one.")
        elif (len(encoders) != 1 or self._reads_target(names[0])) and not self._problems:
            self._problems.append(f"fusions.{names[0]}.reads: it must read 'images' of one encoder, and no target.")
        return names[0], next(iter(encoders), None)

    def _retriever_encoder(self, retriever: Part | None) -> str | None:
        if retriever is None or retriever.cls is None:
            return None
        if not retriever.cls.uses_bank:
            # It may have come from the recipe that this one extends, with another retriever.
            retriever.reads = None
            return None
        if retriever.reads is None and any(part.cls is None for part in self._encoders.values()):
            return None
        choices = [name for name, part in self._encoders.items() if part.is_a(ImageEncoder) or part.cls is None]
        name = retriever.reads = next(iter(choices), None) if retriever.reads is None else retriever.reads
        if name not in choices:
            self._problems.append(f"retriever.reads: name the image encoder that it compares. {suggest(name, choices)}")
            return None
        if not self._encoders[name].frozen:
            self._problems.append(
                f"retriever.reads: the encoder '{name}' trains, so similarities would drift. "
                "Freeze it, or add a frozen encoder for the retriever and name it here."
            )
        return str(name)
