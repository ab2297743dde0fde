"""Keeping track of the site that a Chinese report is describing, which its clauses seldom repeat."""

from mrg.plugins.extractors.lexicon.chinese.statements import DESCRIPTIONS, Site, Statement
from mrg.plugins.extractors.lexicon.lexicon import organ_of

_GLANDLESS = frozenset([*DESCRIPTIONS["regions"], *DESCRIPTIONS["channels"]])


def _organ(site: Site) -> str | None:
    return site.place and organ_of(site.place)


class Sites:
    """The sites of the latest statement that named any."""

    def __init__(self) -> None:
        self._sites = [Site()]
        self._gland: str | None = None
        """The latest organ that is no mere region."""
        self._is_heading = False
        """Whether nothing has been said of those sites, but for a measurement."""
        self.stop = ""
        """The mark before the next statement: a comma, a semicolon, a colon, or nothing after a sentence."""

    @property
    def organ(self) -> str | None:
        """The organ that is being described."""
        return _organ(self._sites[-1])

    def of(self, statement: Statement) -> list[Site]:
        """Return a statement's sites, completed from those before it, and keep them for those after it."""
        kinds = statement.kinds
        is_of_organ = "parenchyma" in kinds or "posterior" in statement.aspects
        if statement.has_unknown_subject and (statement.sites or self.stop == ""):
            sites = statement.sites or [Site()]  # An organ that the lexicon lacks.
        elif statement.sites:
            sites = [self._completed(site, kinds) for site in statement.sites]
        elif is_of_organ or ((statement.heads or "inner" in kinds) and not self._is_heading):
            # After 乳导管不扩张, a lesion is the breast's, and not its duct's.
            sites = list(dict.fromkeys(self._completed(Site(), kinds, before) for before in self._sites))
        else:
            sites = self._sites
        is_heading = bool(statement.sites) and not statement.has_predicate
        # After 左叶厚…，右叶厚…, the subject is the whole organ.
        are_halves = is_heading and self._is_heading and self.stop in (",", ";") and _organ(sites[-1]) == self.organ
        are_halves = are_halves and sites[-1] != self._sites[-1] and not sites[-1].part
        self._sites = [Site(place=self.organ)] if are_halves else sites
        self._is_heading = is_heading or (self._is_heading and not statement.has_predicate)
        if self.organ not in _GLANDLESS:
            self._gland = self.organ
        return sites

    def _completed(self, site: Site, kinds: set[str], before: Site | None = None) -> Site:
        """Fill in the organ, and the side unless another organ is named, or the same one in a new sentence."""
        before = before or self._sites[-1]
        if site == Site(place="neck") and self.stop and _organ(before) in DESCRIPTIONS["necked"]:
            site = Site()
        returns = "parenchyma" in kinds and self.organ in _GLANDLESS
        organ = (self._gland if returns else None) or _organ(before)
        is_same = site.place is None or self.stop == ":" or (self.stop != "" and _organ(site) == organ)
        is_same = is_same or "same side" in kinds
        inherits = is_same and "other" not in kinds and site.place not in DESCRIPTIONS["midline"]
        place = site.place or (before.place if site.part in ("wall", "lumen") else organ)
        return Site(site.side or (before.side if inherits else None), place, site.part)
