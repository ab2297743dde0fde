"""The extractor `lexicon`, which reads findings by lists of terms and a small grammar for each language."""

from mrg.plugins.extractors.lexicon.extractor import LexiconExtractor

__all__ = ["LexiconExtractor"]
