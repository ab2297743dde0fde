"""Rules for the 14 CheXpert findings."""

from mrg.plugins.labelers.chexpert.labeler import ChexpertLabeler

__all__ = ["ChexpertLabeler"]
