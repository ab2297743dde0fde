"""The guard against statements that nothing the model was given can support."""

import re

from mrg.sdk import DraftContext, Guard, Guarded, package_yaml


class Statements(Guard):
    """Warns of a comparison without an earlier study, and of a view that the model did not read.

    A comparison is a finding that has a change. The cues for views are English and Chinese.
    """

    def __init__(self) -> None:
        cues = package_yaml(__package__, "views.yaml")
        self._views = {view: re.compile("|".join(patterns), re.IGNORECASE) for view, patterns in cues.items()}

    def check(self, text: str, context: DraftContext) -> Guarded:
        warnings = {}
        if not context.has_history and (changed := next((f for f in context.findings_of(text) if f.change), None)):
            words = text[slice(*changed.span)] if changed.span else changed.name
            warnings["no-prior"] = (
                f'The draft compares ("{words}"), but the model saw no earlier study of this patient.'
            )
        for view, pattern in self._views.items():
            if view not in context.projections and (cue := pattern.search(text)):
                warnings["no-view"] = f'The draft mentions a {view} view ("{cue[0]}"), but the model saw none.'
        return Guarded(text, warnings)
