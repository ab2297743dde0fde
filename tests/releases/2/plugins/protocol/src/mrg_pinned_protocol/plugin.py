"""A text protocol: how reports and references are prepared for the metrics."""

import re

from mrg.sdk import TextProtocol


class PinnedProtocol(TextProtocol):
    """Lower case, without punctuation, and with every number alike."""

    # Raise it whenever a text would be prepared differently, so that old and new scores are not taken as comparable.
    version = 1

    def report(self, text: str) -> str:
        """Tokens, joined by single spaces. Override `reference` to prepare the references in another way."""
        return " ".join(re.findall(r"\w+", re.sub(r"\d+(?:[.,]\d+)*", " 0 ", text.lower())))
