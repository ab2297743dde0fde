"""Statements in a draft that nothing the model was given can support. The cues are English and Chinese."""

import re
from collections.abc import Iterator

from mrg.core.data.samples import Sample
from mrg.core.data.views import view_name, views_of

_COMPARES = re.compile(
    r"\b(?:unchanged|stable|interval|compared (?:to|with)|in comparison|again (?:seen|noted|demonstrated)"
    r"|(?:prior|previous|earlier|last) (?:stud|exam|film|radiograph|imag|scan|x-ray|ct\b)\w*|than (?:before|previously)"
    r"|(?:is|are) (?:new|larger|smaller)|resolved|improved|worsened|persistent|no longer|redemonstrat\w+)\b"
    r"|较前|同前|对比(?!剂|增强)|相仿|前片",
    re.IGNORECASE,
)
_FILM = r"(?:chest )?(?:view|radiograph|film|projection|image)s?\b"
_VIEWS = {
    "lateral": re.compile(rf"\b(?:lateral {_FILM}|(?:frontal|pa|ap) and lateral\b)|侧位", re.IGNORECASE),
    "frontal": re.compile(rf"\b(?:frontal|pa|ap) (?:{_FILM}|and lateral\b)|正侧?位", re.IGNORECASE),
}


def _views_read(sample: Sample, slots: object) -> set[str]:
    """An image of unknown view counts as its slot's, or else as frontal and then lateral."""
    named = dict(zip(sample.study.images, views_of(sample.study), strict=True))
    assumed = list(map(view_name, slots)) if isinstance(slots, list) else ["frontal", "lateral"]
    return {
        named[image.path] or (assumed[slot] if slot < len(assumed) else "")
        for slot, image in enumerate(sample.images)
        if image and image.path
    }


def cautions(report: str, sample: Sample, slots: object) -> Iterator[tuple[str, str]]:
    """Each one's kind and text. `slots` is the recipe's `data.views`."""
    if not any(map(sample.owns, sample.priors)) and (cue := _COMPARES.search(report)):
        yield "no-prior", f'The draft compares ("{cue[0]}"), but the model saw no earlier study of this patient.'
    for view, pattern in _VIEWS.items():
        if view not in _views_read(sample, slots) and (cue := pattern.search(report)):
            yield "no-view", f'The draft mentions a {view} view ("{cue[0]}"), but the model saw none.'
