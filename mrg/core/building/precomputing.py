"""Computing once what every epoch reads: frozen encoders' features, the bank and the priors. Processes share it."""

import math
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from safetensors import SafetensorError

from mrg.core.batching.features import FeatureProvider
from mrg.core.batching.samples import TARGET, ImageRef, Item, Sample
from mrg.core.building.assembled_model import AssembledModel
from mrg.core.building.resume_cache import ResumeCache
from mrg.core.contracts.retriever import FittedRetriever
from mrg.core.distributed import DistributedContext
from mrg.core.errors import MrgError
from mrg.core.evaluation.topics import is_present
from mrg.core.files import make_private_folder
from mrg.core.modeling.assembly import encoder_shape
from mrg.core.modeling.ensemble import Ensemble
from mrg.core.modeling.retrieval import BLOCK, Bank, RetrievalIndex, embed
from mrg.core.registry.events import Events
from mrg.core.runs.bank import BankFolder
from mrg.core.runs.folder import RunFolder
from mrg.core.runs.plugin_state import fit_once, read_state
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
class Precomputation:
    """Computes what every epoch reads. With a `folder`, the bank and what a resume needs are kept there."""

    assembled: AssembledModel
    ensemble: Ensemble
    folder: RunFolder | None
    seed: int
    events: Events
    distributed: DistributedContext

    @property
    def _providers(self) -> Mapping[str, FeatureProvider]:
        return self.ensemble.collator.providers

    def run(self) -> tuple[list[Sample], list[Sample], Bank | None]:
        """Return the training and the validation samples with their priors, and the bank."""
        data, recipe, retriever = self.assembled.data, self.assembled.data.recipe, self.assembled.retriever
        self._store({name: self._images(name) for name in recipe.image_encoders}, self._bank_shards())
        bank = self._bank()
        if recipe.retriever and bank and isinstance(retriever, FittedRetriever):
            with nullcontext() if self.folder else TemporaryDirectory() as scratch:
                path = (self.folder or RunFolder(Path(str(scratch)))).state_of("retriever")
                fit_once(recipe.retriever.make(), bank.for_fitting, "retriever", path, self.seed, self.distributed)
                retriever.load_state(read_state(path, self.ensemble.device))
        samples = list(self._with_priors(data.cache or self._retrieve(bank)))
        train, val = samples[: len(data.train)], samples[len(data.train) :]
        if retriever and not any(sample.priors for sample in train):
            self.events.warn(
                "No training study has a prior. A patient's history needs the columns patient_id and time."
            )
        texts = {name: part.reads for name, part in recipe.encoders.items() if name not in recipe.image_encoders}
        self._store({name: self._texts(reads, samples) for name, reads in texts.items()}, {})
        if recipe.neighbours:
            wider = RetrievalIndex(data.history, bank).with_priors(retriever, data.val, recipe.neighbours)
            val = [
                replace(sample, neighbours=w.neighbours, votes=w.votes) for sample, w in zip(val, wider, strict=True)
            ]
        return train, val, bank

    def _images(self, encoder: str) -> Iterator[Item]:
        """Yield what an encoder will read. If it serves the locator alone, that is the studies with boxes."""
        data, recipe = self.assembled.data, self.assembled.data.recipe
        reads, wiring = recipe.encoders[encoder].reads, recipe.wiring
        of_all = {*wiring.inputs(wiring.reads.keys() - {wiring.locator}), *recipe.image_encoders[:1] * bool(reads)}
        if encoder in (*of_all, wiring.retrieval_encoder):
            yield from (image for sample in data.history for image in sample.images_read)
        elif reads:
            yield from (image for sample in data.history if sample.study.boxes for image in sample.images_read)
        for stage in recipe.stages.values() if "images" in reads else ():
            if stage.copies and encoder in recipe.running(stage.losses):
                samples = [each for each in data.train if each.study.boxes or not recipe.learns_boxes_alone(stage)]
                for sample, copy in product(samples, range(1, 1 + stage.copies)):  # A volume is unpacked once for all.
                    yield from sample.augmented(copy).images_read

    def _texts(self, inputs: Sequence[str], samples: Sequence[Sample]) -> Iterator[Item]:
        read = [name for name in inputs if name not in (TARGET, *self.ensemble.collator.blanked)]
        yield from (text for sample in samples for name in read for text in sample.items(name).values())
        if TARGET in inputs:
            yield from (sample.study.report.strip() for sample in samples)

    def _bank_shards(self) -> dict[str, dict[Path, list[ImageRef]]]:
        """Return, by encoder, this process's part of the bank's image files that are still to be written."""
        data, wanted = self.assembled.data, {}
        for name, part in data.recipe.encoders.items():
            if self.folder and data.recipe.wiring.retrieval_encoder and "prior.images" in part.reads:
                bank, shape = BankFolder(self.folder.bank), encoder_shape(part, self._providers[name].encoder)
                size = 2 * (shape.positions or 0) * shape.width
                files = (
                    bank.image_shards(name, data.train),
                    bank.feature_shards(name, data.train, self._providers[name], size),
                )
                shards = [shard for kind in files for shard in self.distributed.shard(list(kind.items()))]
                wanted[name] = {path: images for path, images in shards if not path.exists()}
        return wanted

    def _feature_bytes(self, encoder: str, items: Sequence[Item]) -> int:
        """Estimate the room that features take in half precision."""
        shape = encoder_shape(self.assembled.data.recipe.encoders[encoder], self._providers[encoder].encoder)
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
            encoded = [image for path in files if BankFolder.holds_features(path) for image in files[path]]
            prepared = [image for path in files if not BankFolder.holds_features(path) for image in files[path]]
            size = self._feature_bytes(name, encoded) + BankFolder.image_bytes(prepared, providers[name])
            assert self.folder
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
                BankFolder.write_shard(path, files[path], providers[name])

    def _bank(self) -> Bank | None:
        data, retriever, device = self.assembled.data, self.assembled.retriever, self.ensemble.device
        if retriever is None or (encoder := data.recipe.wiring.retrieval_encoder) is None:
            return None
        provider, maxima, run = self._providers[encoder], retriever.embeds_maxima, self.folder
        if data.cache and run:
            try:
                return BankFolder(run.bank).read(provider, device, maxima, data.train)
            except (OSError, SafetensorError, ValueError, KeyError) as error:
                raise MrgError(f"{run.bank} is damaged ({error}). Delete {run.resume_cache} and resume.") from error
        blocks = self.distributed.map_blocks(
            "Embedding", lambda block: [embed(provider, block, maxima)], data.train, BLOCK, self.events
        )
        topics = torch.from_numpy(is_present(data.labels[: len(data.train)]))
        bank = Bank(data.train, torch.cat(blocks).to(device), topics, provider, maxima)
        if run:
            self.distributed.run_on_main(lambda: BankFolder(run.bank).write(bank))
        return bank

    def _retrieve(self, bank: Bank | None) -> ResumeCache:
        """Find the priors of the training and validation studies, and remember all that has been prepared."""
        data, retriever = self.assembled.data, self.assembled.retriever
        wanted = [*data.train, *data.val]
        priors = np.full((len(wanted), retriever.k if retriever else 0), -1)
        scores = np.full(priors.shape, math.nan)
        if retriever:
            index, place = RetrievalIndex(data.history, bank), {sample: n for n, sample in enumerate(data.history)}

            def find(block: Sequence[Sample]) -> Iterator[tuple[list[int], list[float]]]:
                for sample in index.with_priors(retriever, block):
                    yield (
                        [place[prior] for prior in sample.priors],
                        [math.nan if s is None else s for s in sample.scores],
                    )

            hits = self.distributed.map_blocks("Retrieving", find, wanted, BLOCK, self.events)
            for row, (places, similarities) in enumerate(hits):
                priors[row, : len(places)], scores[row, : len(places)] = places, similarities
        cache = ResumeCache(data.identifiers, data.topics, self.assembled.tokens, data.labels, priors, scores)
        if run := self.folder:
            self.distributed.run_on_main(lambda: cache.save(run.resume_cache, data.key))
        return cache

    def _with_priors(self, cache: ResumeCache) -> Iterator[Sample]:
        data = self.assembled.data
        rows = zip((*data.train, *data.val), cache.priors.tolist(), cache.scores.tolist(), strict=True)
        for sample, places, scores in rows:
            priors = tuple(data.history[place] for place in places if place >= 0)
            similarities = tuple(None if math.isnan(score) else score for score in scores[: len(priors)])
            yield Sample(sample.study, sample.images, priors, similarities)
