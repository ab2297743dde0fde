"""METEOR 1.5 (Denkowski and Lavie, 2014), from the jar that pycocoevalcap ships."""

import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from pycocoevalcap.meteor import meteor as coco
from pydantic import PositiveFloat

from mrg.plugins.metrics.line_server import LineServer
from mrg.sdk import Metric, MrgError, Scale, Study

_JAR = Path(coco.__file__).with_name(coco.METEOR_JAR)
_REMEDY = "Install a Java runtime (such as default-jre-headless), or leave out the metric."
_COLUMNS, _CHUNKS = 23, 20
# The jar's constants for English, and its weights of exact, stem, synonym and paraphrase matches.
_ALPHA, _BETA, _GAMMA, _DELTA = 0.85, 0.2, 0.6, 0.75
_WEIGHTS = np.array([1.0, 0.6, 0.8, 0.6])


def _field(text: str) -> str:
    return " ".join(text.replace("|||", " ").split())


class Meteor(Metric):
    """Corpus METEOR for English. It needs Java.

    timeout: the seconds to wait for Java to start, and for each study.
    """

    def __init__(self, *, timeout: PositiveFloat = 300.0) -> None:
        if not (java := shutil.which("java")):
            raise MrgError(f"METEOR needs Java, and there is no `java` on the PATH. {_REMEDY}")
        self.scores = {"meteor": Scale()}
        self._command = [java, "-Xmx2G", "-Dfile.encoding=UTF-8", "-jar", str(_JAR)]
        self._timeout = timeout
        self._server: LineServer | None = None

    def fit(self, train: Sequence[Study]) -> None:
        """Check that Java can run the jar, by having it print its usage. A `java` on the PATH may be a stub."""
        try:
            done = subprocess.run(self._command, stdin=subprocess.DEVNULL, capture_output=True, timeout=self._timeout)
            said = (done.stdout + done.stderr).decode(errors="replace")
        except (OSError, subprocess.TimeoutExpired) as error:
            said = str(error)
        if "Meteor version" not in said:
            raise MrgError(f"METEOR needs Java, which did not run it: {' '.join(said.split())[:300]} {_REMEDY}")

    def statistics(self, reports: Sequence[str], references: Sequence[str]) -> NDArray[np.float64]:
        """Return the jar's own counts: lengths, function words, matches by stage, chunks and matched words."""
        # One process serves all calls, because it takes some ten seconds to load its paraphrases.
        if not (self._server and self._server.close.alive):
            command = [*self._command, "-", "-", "-stdio", "-l", "en", "-norm"]
            self._server = LineServer(command, "Java", "It needs 2 GB of free memory.", self._timeout)
        pairs = zip(references, reports, strict=True)
        lines = [f"SCORE ||| {_field(wanted)} ||| {_field(given)}" for wanted, given in pairs]
        distinct = list(dict.fromkeys(lines))
        try:
            answers = dict(zip(distinct, self._server.ask(distinct), strict=True))
            rows = np.array([answers[line].split() for line in lines], dtype=float).reshape(len(reports), _COLUMNS)
        except (MrgError, ValueError) as error:
            self._server.close()
            raise MrgError(f"METEOR failed. {error}") from error
        # As in the jar's own sum, a text that matches whole is not fragmented.
        rows[(rows[:, :2] == rows[:, -2:]).all(axis=1) & (rows[:, _CHUNKS] == 1), _CHUNKS] = 0
        return rows

    def reduce(self, statistics: NDArray[np.float64]) -> dict[str, float]:
        """Apply the jar's formula, so that resampling needs no Java. A pair of numbers is (report, reference)."""
        totals = statistics.sum(axis=0)
        lengths, function_words, matched = totals[:2], totals[2:4], totals[-2:]
        if not matched.all():
            return {"meteor": 0.0}
        content, function = (_WEIGHTS @ totals[4:_CHUNKS].reshape(4, 4)).reshape(2, 2)
        weighted_lengths = _DELTA * (lengths - function_words) + (1 - _DELTA) * function_words
        precision, recall = (_DELTA * content + (1 - _DELTA) * function) / weighted_lengths
        mean = precision * recall / (_ALPHA * precision + (1 - _ALPHA) * recall)
        return {"meteor": float(mean * (1 - _GAMMA * (totals[_CHUNKS] / matched.mean()) ** _BETA))}
