"""The guard against statements that nothing the model was given can support."""

import re

from mrg.sdk import DraftContext, Guard, Guarded, package_yaml


def _any_of(cues: list[str]) -> re.Pattern[str]:
    return re.compile("|".join(cues), re.IGNORECASE)


class Statements(Guard):
    """Warns of a comparison without an earlier study, and of a view that the model did not read.

    Its cues are English and Chinese.
    """

    def __init__(self) -> None:
        cues = package_yaml(__package__, "statements.yaml")
        self._compares = _any_of(cues["comparison"])
        self._views = {view: _any_of(patterns) for view, patterns in cues["views"].items()}

    def check(self, text: str, context: DraftContext) -> Guarded:
        warnings = {}
        if not context.has_history and (cue := self._compares.search(text)):
            warnings["no-prior"] = (
                f'The draft compares ("{cue[0]}"), but the model saw no earlier study of this patient.'
            )
        for view, pattern in self._views.items():
            if view not in context.projections and (cue := pattern.search(text)):
                warnings["no-view"] = f'The draft mentions a {view} view ("{cue[0]}"), but the model saw none.'
        return Guarded(text, warnings)
