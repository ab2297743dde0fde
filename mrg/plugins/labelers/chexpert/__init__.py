"""The 14 CheXpert labels, as a view of the extractor `lexicon`."""

from mrg.plugins.labelers.chexpert.labeler import ChexpertLabeler

__all__ = ["ChexpertLabeler"]
