"""The facts about one draft, as JSON and as a page."""

from copy import deepcopy
from typing import Any

from mrg import pages
from mrg.core.prediction.draft import Draft
from mrg.core.prediction.draft_checks import refuse_copy

PAGE_PARTS = (
    "mrg.pages/dom",
    *(f"{__package__}/{part}" for part in ("draft", "weights", "basis", "internals", "page")),
)


class Explanation:
    """A `draft`, and why it says what it says. Get one from `Run.explain`."""

    def __init__(self, draft: Draft, facts: dict[str, Any], images: list[dict[str, Any]]) -> None:
        self.draft = draft
        self._facts, self._images = facts, images

    def _hidden(self, hide_similar: bool) -> set[int]:
        return {n for n, prior in enumerate(self._facts["priors"]) if hide_similar and prior["source"] == "similar"}

    def as_json(self, *, hide_similar: bool = True) -> dict[str, Any]:
        """Return the draft's fields, and the facts under `explanation`.

        `hide_similar` leaves out the ids and reports of similar cases, which are other patients'.
        """
        if hide_similar:
            refuse_copy(self.draft)
        facts, hidden = deepcopy(self._facts), self._hidden(hide_similar)
        for number in hidden:
            facts["priors"][number] |= {"study_id": None, "report": None}
        facts["shown"] = [entry for entry in facts["shown"] if entry["prior"] not in hidden]
        ids = [prior["study_id"] for number, prior in enumerate(facts["priors"]) if number not in hidden]
        return self.draft.as_json() | {"priors": ids, "explanation": facts}

    def _for_page(self, hide_similar: bool) -> dict[str, Any]:
        images = [image for image in self._images if image["prior"] not in self._hidden(hide_similar)]
        return self.as_json(hide_similar=hide_similar) | {"images": images}

    def html(self, *, hide_similar: bool = True) -> str:
        """Render one page that needs no network. `hide_similar` leaves out similar cases' images too."""
        return pages.render(
            f"{__package__}/page.html",
            PAGE_PARTS,
            synthetic=self.draft.synthetic,
            browser={"studies": [self._for_page(hide_similar)]},
        )
