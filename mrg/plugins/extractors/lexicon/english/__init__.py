"""The grammar of English reports: statements, their phrases, the claims that those make up, and their findings."""

from mrg.plugins.extractors.lexicon.english.grammar import English

__all__ = ["English"]
