"""The review page."""

from mrg import pages
from mrg.core.data.settings import WINDOWS
from mrg.explain.explanation import PAGE_PARTS

_OWN_PARTS = ("requests", "questions", "stacks", "viewer", "intake", "study", "report", "desk", "page")


def review_page() -> str:
    """Render the page, which is the same for every run and every user."""
    return pages.render(
        f"{__name__}/page.html",
        ["mrg.pages/dom", "mrg.explain/draft", *(f"{__name__}/{part}" for part in _OWN_PARTS)],
        # The explanation's frame inherits this page's policy, which must therefore name that script too.
        frame_hash=pages.script_hash(PAGE_PARTS),
        windows=WINDOWS,
    )
