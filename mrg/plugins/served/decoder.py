"""A decoder that has a served model write each report."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from PIL import Image, ImageOps
from pydantic import PositiveInt

from mrg.plugins.served.client import Client, Deidentifiers, ModelName
from mrg.plugins.served.messages import BadReply, Question
from mrg.sdk import Corpus, DecoderInput, Failure, Memories, Setup, Study, TextDecoder

_TASK = "Write the findings of the radiology report for this study, as plain sentences and nothing else."
_NOTES = {
    "images": "`images` says which study each attached image is from.",
    "plan": "State the findings in `plan`, and no other abnormality.",
    "prior_reports": "`prior_reports` are this patient's, the latest first. Compare with them, and do not copy them.",
}
_REFUSAL = re.compile(
    r"\W*(?:(?:i(?:['’]m| am) )?sorry\b|i apologi[sz]e\b|as an ai\b|(?:很|非常)?抱歉|对不起|我(?:无法|不能)"
    r"|(?:unfortunately, )?i(?: can(?:['’]|no)t| won['’]t|(?:['’]m| am) (?:unable|not able) to) "
    r"(?:help|assist|provide|write|interpret|analy[sz]e|diagnose|comply|generate|view|do)\b)",
    re.IGNORECASE,
)
"""How a refusal opens in English or Chinese. Most servers do not mark one."""
_THOUGHTS = re.compile(r"</?think>|<unused\d+>")


def _report(reply: str) -> str:
    if _REFUSAL.match(reply):
        raise BadReply("The model refused.")
    if _THOUGHTS.search(reply):
        raise BadReply("The reply holds the model's reasoning. Have the server parse that out, or turn it off.")
    if reply.startswith(("{", "```")):
        raise BadReply("The reply is JSON or code, and not a report.")
    return reply


class ServedDecoder(TextDecoder):
    """Has a model on the server at `MRG_SERVED_URL` draft each report, from the inputs and from any plan.

    Only the patient's own priors are sent, never similar cases. A plan is sent if the recipe has a classifier.

    model: its name on the server.
    inputs: what is sent: any of `images`, `indication`, `prior.report`, `prior.images` and `column.NAME`.
    instructions: the task, such as the sections, the style and the language.
    size: the longest side of an image as it is sent. A smaller one is not enlarged.
    max_tokens: the limit of a reply. One that reaches it is a failure.
    deidentifiers: further ones to run on whatever is sent. The built-in rules always run.
    """

    keeps_reports = False

    def __init__(
        self,
        setup: Setup,
        *,
        model: ModelName,
        inputs: tuple[str, ...] = ("images", "indication"),
        instructions: str = _TASK,
        size: PositiveInt = 896,
        max_tokens: PositiveInt = 1024,
        deidentifiers: Deidentifiers = (),
    ) -> None:
        super().__init__()
        self._client, self._instructions = Client(model, max_tokens, deidentifiers), instructions
        self.least_side = self._size = size
        if setup.saved:  # So that `mrg serve` fails as it starts, and not at the first study.
            self._client.connect()

    @classmethod
    def prompt_inputs_for(cls, options: Mapping[str, Any]) -> tuple[str, ...]:
        return tuple(options["inputs"])

    def begin_job(self, studies: Sequence[Study]) -> None:
        self._client.begin_job(studies)

    def fit(self, corpus: Corpus) -> None:
        """Learn nothing, but check the server before any stage trains."""
        self._client.connect()

    def _shrunk(self, image: Image.Image) -> Image.Image:
        return ImageOps.contain(image, (self._size, self._size)) if max(image.size) > self._size else image

    def _question(self, study: DecoderInput) -> Question[str]:
        reports, plan = [prior.report for prior in study.history], study.plan or ()
        texts = [self._instructions, study.indication, *study.columns.values(), *reports, *plan]
        masked = dict(zip(texts, (each.text for each in self._client.masker.mask(texts)), strict=True))
        images = [("this study", image) for image in study.images]
        images += [(f"prior {n}", image) for n, prior in enumerate(study.history, 1) for image in prior.images]
        fields = {
            "images": [of for of, _ in images],
            "indication": masked[study.indication],
            "other_texts": {name: masked[text] for name, text in study.columns.items() if text},
            "prior_reports": [masked[report] for report in reports] if any(reports) else None,
        }
        data = {name: value for name, value in fields.items() if value}
        if study.plan is not None:  # An empty plan says that the study is normal.
            data["plan"] = [masked[topic] for topic in plan]
        instructions = [masked[self._instructions], *(note for name, note in _NOTES.items() if name in data)]
        return Question("\n".join(instructions), data, _report, [self._shrunk(image) for _, image in images])

    def write(self, memories: Memories, texts: Sequence[DecoderInput]) -> list[str | Failure]:
        return self._client.ask(list(map(self._question, texts)))
