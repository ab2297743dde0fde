"""The way of one upload through the model."""

import asyncio
import hashlib
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from fastapi import UploadFile

from mrg.core.prediction.predictor import Predictor
from mrg.explain.explaining import explain_batch
from mrg.explain.explanation import Explanation
from mrg.export.document import Edited, ExportPayload, document
from mrg.export.drafts import export_payload
from mrg.inference.one_study import StudyInput
from mrg.reviews.log import ReviewLog
from mrg.server.batching import Batcher
from mrg.server.page.pixels import ViewerPixels
from mrg.server.streaming import Streamed
from mrg.server.uploads import Upload, save, scratch_folder

_READERS = 4
"""Few, as one decoded image can take a gigabyte."""


class Drafter:
    """Reads, drafts and explains uploads, and keeps the review log if there is one."""

    def __init__(self, predictor: Predictor, hide_similar: bool, review_log: Path | None = None) -> None:
        self._predictor, self._hide_similar = predictor, hide_similar
        run, extractor = str(predictor.folder.path.resolve()), predictor.recipe.extractor.as_tree()
        self._log = review_log and ReviewLog(review_log, run, extractor)
        self._readers = ThreadPoolExecutor(_READERS, "mrg-reader")
        self._batcher = Batcher(partial(explain_batch, predictor), predictor.recipe.search.batch_size)

    async def draft(self, upload: Upload, with_page: bool) -> dict[str, Any]:
        """Draft and explain an upload, whose files are deleted before it returns."""
        in_thread = asyncio.get_running_loop().run_in_executor
        with scratch_folder() as folder:
            study = await in_thread(self._readers, upload.saved, folder)
            return await self.draft_files(study, with_page)

    async def draft_files(self, study: StudyInput, with_page: bool) -> dict[str, Any]:
        """Draft and explain a study that is on the disk, and return the API's answer."""
        in_thread = asyncio.get_running_loop().run_in_executor
        samples = await in_thread(self._readers, study.samples, self._predictor.recipe)
        explanation = await asyncio.wrap_future(self._batcher.submit(samples))
        return await in_thread(self._readers, self._answer, study, explanation, with_page)

    def _answer(self, study: StudyInput, explanation: Explanation, with_page: bool) -> dict[str, Any]:
        answer = explanation.as_json(hide_similar=self._hide_similar)
        warnings = {warning["kind"]: warning["text"] for warning in answer["explanation"]["warnings"]}
        study = replace(study, indication=answer["explanation"]["indication"])  # As the model read it.
        payload = export_payload(study, explanation.draft, warnings.get("unread"))
        # The review log finds a draft's input by its payload, which must therefore differ where the input does.
        texts = [list(study.views), dict(study.columns), [(len(files), report) for files, report in study.priors]]
        payload.inputs = hashlib.sha256(ascii(texts).encode()).hexdigest()[:16]
        page = explanation.html(hide_similar=self._hide_similar) if with_page else None
        if self._log:
            self._log.hold(payload, study)
        return answer | {"handover": payload, "page": page}

    def reviewed(self, payload: ExportPayload, report: Edited) -> None:
        """Log a draft that has been exported or stored, if the server keeps a review log."""
        if self._log:
            self._log.record(document(payload, report))

    async def pixels(self, image: UploadFile, frame: int) -> Streamed:
        """Decode a frame and its neighbours for the page's viewer. The file is deleted once they are sent."""
        in_thread = partial(asyncio.get_running_loop().run_in_executor, self._readers)
        as_stored = self._predictor.recipe.data.orientation == "stored"
        with ExitStack() as files:
            folder = files.enter_context(scratch_folder())
            run = await in_thread(lambda: ViewerPixels(save(image, folder), as_stored).run(frame))

            async def parts(part: bytes) -> AsyncIterator[bytes]:
                while part:
                    yield part
                    part = await in_thread(next, run, b"")

            # The first is made before the answer begins, so that a bad file is refused as any is.
            return Streamed(parts(await in_thread(next, run)), files.pop_all())
