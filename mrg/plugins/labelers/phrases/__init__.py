"""Topics mined from the training reports."""

from mrg.plugins.labelers.phrases.labeler import PhraseLabeler

__all__ = ["PhraseLabeler"]
