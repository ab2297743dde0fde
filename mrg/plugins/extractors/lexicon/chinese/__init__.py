"""The grammar of Chinese reports: their statements, the sites that those are about, and their findings."""

from mrg.plugins.extractors.lexicon.chinese.grammar import Chinese

__all__ = ["Chinese"]
