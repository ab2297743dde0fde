"""Preparing a build's data once: frozen encoders' features, the bank and the priors. Its processes share the work."""

import math
import shutil
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError

from mrg.core.batching.features import FeatureProvider
from mrg.core.batching.loader import StudyDataset
from mrg.core.batching.samples import TARGET, ImageRef, Item, Sample
from mrg.core.building.experiment import Experiment
from mrg.core.building.resume_cache import Prepared
from mrg.core.contracts.retriever import FittedRetriever
from mrg.core.distributed import DistributedContext
from mrg.core.errors import MrgError
from mrg.core.evaluation.topics import is_present
from mrg.core.files import make_private_folder
from mrg.core.generation.generator import Generator
from mrg.core.modeling.assembly import encoder_shape
from mrg.core.modeling.retrieval import BLOCK, Bank, RetrievalIndex, embed
from mrg.core.registry.events import Events
from mrg.core.runs.bank import BankFolder
from mrg.core.runs.fitted import fit_once, read_state
from mrg.core.runs.folder import RunFolder
from mrg.core.text import counted

_TEXTS_MEASURED = 100


def check_free_disk(needs: Mapping[Path, int]) -> None:
    """Refuse to begin writing these many bytes in these folders if a disk has too little room for them."""
    disks: dict[int, dict[Path, int]] = {}
    for folder, size in needs.items():
        make_private_folder(folder)
        disks.setdefault(folder.stat().st_dev, {})[folder] = size
    for sizes in disks.values():
        if (needed := sum(sizes.values())) > (free := shutil.disk_usage(next(iter(sizes))).free):
            raise MrgError(
                f"The build needs {needed / 1e6:,.0f} MB in {' and '.join(map(str, sizes))}, and that disk has "
                f"{free / 1e6:,.0f} MB free. Free some space (`mrg cache clear` may help), or set MRG_CACHE to a "
                "larger disk, and continue with --resume. A smaller 'grid' for the image encoder needs less."
            )


@dataclass(frozen=True)
class Preparation:
    experiment: Experiment
    generator: Generator
    folder: RunFolder
    events: Events
    distributed: DistributedContext

    @property
    def _providers(self) -> Mapping[str, FeatureProvider]:
        return self.generator.collator.providers

    def run(self) -> tuple[StudyDataset, StudyDataset, Bank | None]:
        """Return the training and the validation set, and the bank. What an earlier attempt finished is kept."""
        experiment, recipe = self.experiment, self.experiment.recipe
        copies = range(1, 1 + max((stage.augment for stage in recipe.stages.values()), default=0))
        self._store({name: self._images(name, copies) for name in recipe.image_encoders}, self._bank_shards())
        bank = self._bank()
        if recipe.retriever and bank and isinstance(experiment.retriever, FittedRetriever):
            fit_once(recipe.retriever, bank.for_fitting, self.folder.retriever, experiment.seed, self.distributed)
            experiment.retriever.load_state(read_state(self.folder.retriever, self.generator.device))
        prepared = experiment.prepared or self._retrieve(bank)
        samples = list(self._with_priors(prepared))
        train, val = samples[: len(experiment.train)], samples[len(experiment.train) :]
        if experiment.retriever and not any(sample.priors for sample in train):
            self.events.warn(
                "No training study has a prior. A patient's history needs the columns patient_id and time."
            )
        texts = {name: part.reads for name, part in recipe.encoders.items() if name not in recipe.image_encoders}
        self._store({name: self._texts(reads, samples) for name, reads in texts.items()}, {})
        if recipe.search.neighbours:
            find = partial(RetrievalIndex(experiment.splits.samples, bank).with_priors, experiment.retriever)
            found = find(experiment.val, recipe.search.neighbours)
            val = [
                replace(sample, neighbours=each.neighbours, votes=each.votes)
                for sample, each in zip(val, found, strict=True)
            ]
        return *experiment.datasets(train, val), bank

    def _images(self, encoder: str, copies: range) -> Iterator[Item]:
        experiment, recipe = self.experiment, self.experiment.recipe
        reads = recipe.encoders[encoder].reads
        if reads or encoder == recipe.wiring.finder:
            yield from (image for sample in experiment.splits.samples for image in sample.images if image)
        for copy in copies if "images" in reads else ():
            yield from (image for sample in experiment.train for image in sample.augmented(copy).images if image)

    def _texts(self, inputs: Sequence[str], samples: Sequence[Sample]) -> Iterator[Item]:
        read = [name for name in inputs if name not in (TARGET, *self.generator.collator.blanked)]
        yield from (text for sample in samples for name in read for text in sample.items(name).values())
        if TARGET in inputs:
            yield from (sample.study.report.strip() for sample in samples)

    def _bank_shards(self) -> dict[str, dict[Path, list[ImageRef]]]:
        """Return, by encoder, this process's part of the bank's image files that are still to be written."""
        recipe, folder, wanted = self.experiment.recipe, BankFolder(self.folder.bank), {}
        for name, part in recipe.encoders.items():
            if recipe.wiring.finder and "prior.images" in part.reads:
                own = self.distributed.shard(list(folder.image_shards(name, self.experiment.train).items()))
                wanted[name] = {path: images for path, images in own if not path.exists()}
        return wanted

    def _feature_bytes(self, encoder: str, items: Sequence[Item]) -> int:
        """Estimate the room that features take in half precision."""
        shape = encoder_shape(self.experiment.recipe.encoders[encoder], self._providers[encoder].encoder)
        if shape.positions or not items:
            return 2 * len(items) * (shape.positions or 0) * shape.width
        some = self._providers[encoder].features(items[:_TEXTS_MEASURED])
        return sum(features.nbytes for features in some) * len(items) // len(some)

    def _store(self, items: Mapping[str, Iterator[Item]], shards: Mapping[str, Mapping[Path, list[ImageRef]]]) -> None:
        """Fill the encoders' feature stores, and write the bank's images, once it is clear that there is room."""
        distinct = {name: list(dict.fromkeys(items[name])) for name in items if self._providers[name].store}
        self._store_among(self.distributed, distinct, shards)
        # Machines that do not share their cache still lack each other's features.
        if (local := self.distributed.on_this_machine()) != self.distributed:
            self._store_among(local, distinct, {})

    def _store_among(
        self,
        group: DistributedContext,
        items: Mapping[str, Sequence[Item]],
        shards: Mapping[str, Mapping[Path, list[ImageRef]]],
    ) -> None:
        """Do as `_store` says, with the items divided among `group`: all processes, or those of each machine."""
        providers, distributed = self._providers, self.distributed
        stores = {name: store for name in items if (store := providers[name].store)}
        missing = {name: providers[name].missing(group.shard(items[name])) for name in stores}

        def total(own: int) -> int:
            return sum(distributed.gather(own)) * group.size // distributed.size

        needs = {stores[name].folder: total(self._feature_bytes(name, missing[name])) for name in stores}
        for name, files in shards.items():
            size = BankFolder.image_bytes([image for images in files.values() for image in images], providers[name])
            needs[self.folder.bank / name] = sum(distributed.gather(size))
        check_free_disk({folder: size for folder, size in needs.items() if size})

        for name, store in stores.items():
            if count := sum(distributed.gather(len(missing[name]))):
                room = f"{needs[store.folder] / 1e6:,.0f} MB"
                self.events.say(
                    f"Caching {counted(count, 'output')} of the encoder '{name}' ({room}) in {store.folder}"
                )
                with self.events.task(f"Encoding ({name})", len(missing[name])) as advance:
                    providers[name].fill(providers[name].missing(missing[name]), advance)
                distributed.wait()
                store.refresh()
        for name, files in shards.items():
            for path in self.events.track("Writing the bank", list(files)):
                BankFolder.write_images(path, files[path], providers[name])

    def _bank(self) -> Bank | None:
        experiment, folder, device = self.experiment, BankFolder(self.folder.bank), self.generator.device
        if (finder := experiment.recipe.wiring.finder) is None:
            return None
        provider, train = self._providers[finder], experiment.train
        maxima = experiment.retriever is not None and experiment.retriever.embeds_maxima
        if experiment.prepared:
            try:
                return folder.read(provider, device, maxima, train)
            except (OSError, SafetensorError, ValueError, KeyError) as error:
                raise MrgError(
                    f"{folder.path} is damaged ({error}). Delete {self.folder.prepared} and resume."
                ) from error
        blocks = self.distributed.map_blocks(
            "Embedding", lambda block: [embed(provider, block, maxima)], train, BLOCK, self.events
        )
        topics = torch.from_numpy(is_present(experiment.labels[: len(train)]))
        bank = Bank(train, torch.cat(blocks).to(device), topics, provider, maxima)
        self.distributed.run_on_main(lambda: folder.write(bank))
        return bank

    def _retrieve(self, bank: Bank | None) -> Prepared:
        """Find the priors of the training and validation studies, and remember all that has been prepared."""
        experiment, retriever = self.experiment, self.experiment.retriever
        wanted = [*experiment.train, *experiment.val]
        priors = np.full((len(wanted), retriever.k if retriever else 0), -1)
        scores = np.full(priors.shape, math.nan)
        if retriever:
            index = RetrievalIndex(experiment.splits.samples, bank)
            place = {sample: number for number, sample in enumerate(experiment.splits.samples)}

            def find(block: Sequence[Sample]) -> Iterator[tuple[list[int], list[float]]]:
                for each in index.with_priors(retriever, block):
                    yield [place[prior] for prior in each.priors], [math.nan if s is None else s for s in each.scores]

            for row, (found, alike) in enumerate(
                self.distributed.map_blocks("Retrieving", find, wanted, BLOCK, self.events)
            ):
                priors[row, : len(found)], scores[row, : len(found)] = found, alike
        prepared = Prepared(
            experiment.identifiers, experiment.topics, experiment.tokens, experiment.labels, priors, scores
        )
        self.distributed.run_on_main(lambda: prepared.save(self.folder.prepared, experiment.key))
        return prepared

    def _with_priors(self, prepared: Prepared) -> Iterator[Sample]:
        experiment, every = self.experiment, self.experiment.splits.samples
        rows = zip(
            (*experiment.train, *experiment.val), prepared.priors.tolist(), prepared.scores.tolist(), strict=True
        )
        for sample, places, scores in rows:
            priors = tuple(every[place] for place in places if place >= 0)
            known = tuple(None if math.isnan(score) else score for score in scores[: len(priors)])
            yield Sample(sample.study, sample.images, priors, known)
