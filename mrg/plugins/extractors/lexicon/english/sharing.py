"""Giving findings the details that a report says once, or only implies."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

from mrg.plugins.extractors.lexicon.english.claims import LISTING, Claim
from mrg.plugins.extractors.lexicon.english.details import locate
from mrg.plugins.extractors.lexicon.english.phrases import LOCATION, VERBS
from mrg.plugins.extractors.lexicon.lexicon import Lexicon, organ_of
from mrg.plugins.extractors.lexicon.mentions import Mention

Reading = tuple[Claim, list[Mention]]
"""A claim with its mentions. One without a name only lends its details."""

_PAIR = re.compile(
    r"(?:lungs|bases|apices|apexes|lobes|zones|fields|angles|sulci|hila|hemithoraces|kidneys|breasts|ovaries|axillae"
    r"|effusions|pneumothoraces)$",
    re.IGNORECASE,
)
_ASPECT = re.compile(
    r"\b(?:(?P<size>size|dimension|diameter|calib|contour|silhouette|volume)|echogenicity|echotexture|aeration|density"
    r"|attenuation|signal|position|alignment|flow|mineralization)",
    re.IGNORECASE,
)
_TAIL = re.compile(r"[\w ]{0,40}")


def imply_location(report: str, claim: Claim, mentions: Sequence[Mention]) -> None:
    """Read what a claim implies: "the bases" are both, the middle lobe is the right's, "in the bursa" is no pleura."""
    main = claim.main
    unplaced = [mention for mention in mentions if not (mention.side and mention.place)]
    if not main.heads or not unplaced or (mentions[0].state == "absent" and "at" not in main.kinds):
        return
    after = [mark for phrase in (main, *claim.after) for mark in phrase.marks if mark.start >= main.heads[0].start]
    is_single = any(mark.value == "a" for mark in main.marks if mark.start < main.heads[0].start)
    is_pair = not is_single and any(
        _PAIR.search(report, mark.start, mark.end) for mark in after if mark.kind in ("place", "finding")
    )
    tail = [
        mark.value if mark.kind in ("at", "article") else mark.kind for mark in main.marks[-5:] if mark.kind != "side"
    ]
    is_elsewhere = bool(re.search(r"\bin the( word)+$", " ".join(tail)))
    for mention in unplaced:
        mention.is_elsewhere = is_elsewhere
        if mention.side is None and mention.state != "absent":
            mention.side = "right" if mention.place == "lung, middle lobe" else "bilateral" if is_pair else None


def without_overreach(report: str, claim: Claim, mentions: list[Mention], lexicon: Lexicon) -> list[Mention]:
    """Keep those denials of a normal statement that its aspect supports: "normal in size" rules out no mass."""
    if claim.main.heads or "normal" not in claim.main.kinds:
        return mentions
    places = [mark for phrase in claim.phrases() for mark in phrase.of_kind("place")]
    if any(report[organ.start : organ.end].lower() == "pulmonary" for organ in places):
        # It is the pulmonary something that is normal, and not the lung.
        mentions = [mention for mention in mentions if mention.place != "lung"]
    start, end = claim.lead.marks[0].start if claim.lead.marks else claim.main.marks[0].start, claim.main.marks[-1].end
    tail = _TAIL.match(report, end)
    aspects = list(_ASPECT.finditer(report, start, tail.end() if tail else end))
    if not aspects:
        return mentions
    is_of_size = any(aspect["size"] for aspect in aspects)
    words = ("enlargement", "enlarged", "dilation", "increased") if is_of_size else ()
    sizes = {
        lexicon.finding_at(place, word)
        for m in mentions
        for place in (m.place, lexicon.organs.get(m.name))
        for word in words
    }
    return [mention for mention in mentions if mention.name in sizes]


def as_one(mentions: Sequence[Mention]) -> Mention:
    """Return the first of a claim's mentions, on both sides if they are."""
    sides = {mention.side for mention in mentions if mention.side}
    return replace(mentions[0], side="bilateral") if len(sides) > 1 else mentions[0]


def _is_bare(mentions: Iterable[Mention]) -> bool:
    return not any(mention.side or mention.part for mention in mentions)


def _fits(mention: Mention, other: Mention, lexicon: Lexicon) -> bool:
    """Tell whether a finding can be where another is."""
    usual = mention.place or lexicon.usual_places.get(mention.name)
    if other.place is None or usual is None or lexicon.finding_at(other.place, mention.name):
        return True
    return organ_of(usual) == organ_of(other.place) or other.side is not None


def share_location(giver: Mention, takers: Sequence[Mention], lexicon: Lexicon, *, closely: bool = True) -> None:
    """Give a finding's location to those that have none. Unless closely joined, only a place that renames them."""
    for taker in takers if _is_bare(takers) else ():
        place = taker.place or lexicon.usual_places.get(taker.name)
        if closely and _fits(taker, giver, lexicon):
            locate(taker, giver)
            if place and giver.place and organ_of(place) != organ_of(giver.place):
                taker.place = taker.place if lexicon.finding_at(taker.place, taker.name) else place
        elif taker.place is None and giver.place != "heart" and lexicon.finding_at(giver.place, taker.name):
            taker.place = giver.place


def _share_forward(first: Reading, second: Reading, lexicon: Lexicon) -> None:
    """Share what stands before a list: "left basal scar or atelectasis", "stable A and B", "no focal A or B"."""
    (claim, givers), (following, takers) = first, second
    joint, giver, main = following.lead.joint, givers[0], following.main
    if not claim.main.heads and joint not in ("means", "versus") and giver.name:
        return
    is_plain = main.marks[0].kind in ("finding", "attribute", "place", "word") and main.kinds.isdisjoint(VERBS)
    is_sided = giver.state != "absent" and giver.side is not None
    closely = (
        joint in ("means", "versus")
        or "beside" in main.kinds
        or (joint == "or" and (giver.state != "absent" or giver.side is not None))
        or (joint in ("and", "also", "with", "", "comma") and is_plain and is_sided and takers[0].state != "absent")
        or (joint == "" and giver.state == takers[0].state == "absent")
        or (following.cue is not None and joint in ("comma", "", "which") and following.cue.kind == "maybe")
    )
    share_location(as_one(givers), takers, lexicon, closely=closely)
    if joint not in ("and", "or") or main.cue or not claim.main.around_head()[1].isdisjoint(VERBS):
        return
    for taker in takers:
        if "change" in claim.main.around_head()[0] and main.kinds.isdisjoint(VERBS):
            taker.change = taker.change or giver.change
        is_alike = lexicon.usual_places.get(taker.name) == lexicon.usual_places.get(giver.name)
        if joint == "or" and claim.main.cue and taker.state == "absent" and is_alike and not taker.place:
            taker.attributes = taker.attributes or [*giver.attributes]
            taker.place = giver.place


def _share_back(first: Reading, second: Reading, lexicon: Lexicon) -> None:
    """Share what stands after a list: "scar or atelectasis at the left base", "A and B are unchanged"."""
    (claim, takers), (following, givers) = first, second
    joint, giver = following.lead.joint, as_one(givers)
    is_open = claim.main.heads and not claim.after and claim.main.around_head()[1].isdisjoint(VERBS | {"at", "near"})
    is_denial = following.main.cue and following.main.cue.kind == "no"
    if not is_open or is_denial or not (joint in LISTING or (joint == "with" and "place" not in claim.main.kinds)):
        return
    before = following.main.around_head()[0].union(*(phrase.kinds for phrase in following.before))
    if "side" not in before and takers[0].state == giver.state:
        has_own_place = not before.isdisjoint(LOCATION)
        closely = joint != "also" and (joint in ("or", "versus") or before.isdisjoint(("article", "verb")))
        shared = replace(giver, place=None, part=None) if has_own_place else giver
        if not has_own_place or "at" in following.main.kinds:
            share_location(shared, takers, lexicon, closely=closely)
    if giver.change and before.isdisjoint(("change", "persisting", "trend")) and joint not in ("comma", "with"):
        for taker in takers:
            taker.change = taker.change or (giver.change if taker.state == giver.state else None)


def share_details(read: Sequence[Reading], lexicon: Lexicon) -> None:
    """Let a statement's neighbouring findings share what is said once."""
    pairs = [(first, second) for first, second in pairwise(read) if first[1] and second[1] and second[0].main.heads]
    for first, second in pairs:
        _share_forward(first, second, lexicon)
    for first, second in reversed(pairs):
        _share_back(first, second, lexicon)
