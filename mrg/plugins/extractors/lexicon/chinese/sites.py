"""Keeping track of the site that a Chinese report is describing, which its clauses seldom repeat."""

from mrg.plugins.extractors.lexicon.chinese.statements import DESCRIPTIONS, Site, Statement
from mrg.plugins.extractors.lexicon.lexicon import organ_of


def _organ(site: Site) -> str | None:
    return site.place and organ_of(site.place)


class Sites:
    """The sites of the latest statement that named any."""

    def __init__(self) -> None:
        self._sites = [Site()]
        self._is_heading = False
        """Whether that statement said nothing of them, but for a measurement."""
        self.stop = ""
        """The mark before the next statement: a comma, a semicolon, a colon, or nothing after a sentence."""

    @property
    def organ(self) -> str | None:
        """The organ that is being described."""
        return _organ(self._sites[-1])

    def of(self, statement: Statement) -> list[Site]:
        """Return a statement's sites, completed from those before it, and keep them for those after it."""
        is_heading = bool(statement.sites) and not statement.has_predicate
        sites = [self._completed(site) for site in statement.sites] or self._sites
        if not statement.sites and ("parenchyma" in statement.kinds or (statement.heads and not self._is_heading)):
            # After 乳导管不扩张, a lesion is the breast's, and not its duct's. 余实质 is the rest of the whole organ.
            keeps = "other" not in statement.kinds
            sites = list(dict.fromkeys(Site(site.side if keeps else None, _organ(site)) for site in sites))
        # After 左叶厚…，右叶厚…, the subject is the whole organ.
        are_parts = is_heading and self._is_heading and self.stop in (",", ";") and _organ(sites[-1]) == self.organ
        self._sites = [Site(place=self.organ)] if are_parts and self._sites[-1].side != sites[-1].side else sites
        self._is_heading = is_heading or (self._is_heading and not statement.has_predicate)
        return sites

    def _completed(self, site: Site) -> Site:
        """Fill in the organ, and the side unless another organ is named, or the same one in a new sentence."""
        is_same = site.place is None or self.stop == ":" or (self.stop != "" and _organ(site) == self.organ)
        inherits = is_same and site.place not in DESCRIPTIONS["midline"]
        return Site(site.side or (self._sites[-1].side if inherits else None), site.place or self.organ, site.part)
