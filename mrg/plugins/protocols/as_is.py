"""The protocol for texts that are prepared already."""

from mrg.sdk import TextProtocol


class AsIs(TextProtocol):
    """Runs of white space become one space, and nothing else changes."""

    def report(self, text: str) -> str:
        # pycocoevalcap's ROUGE-L splits at single spaces only, and METEOR reads lines.
        return " ".join(text.split())
