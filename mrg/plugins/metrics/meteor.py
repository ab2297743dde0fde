"""METEOR 1.5 (Denkowski and Lavie, 2014), from the jar that pycocoevalcap ships."""

import shutil
import subprocess
import tempfile
import threading
import weakref
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from queue import Empty, SimpleQueue

import numpy as np
import psutil
from numpy.typing import NDArray
from pycocoevalcap.meteor import meteor as coco
from pydantic import PositiveFloat

from mrg.sdk import Metric, MrgError, Scale, Study

_JAR = Path(coco.__file__).with_name(coco.METEOR_JAR)
_REMEDY = "Install a Java runtime (such as default-jre-headless), or leave out the metric."
_COLUMNS, _CHUNKS = 23, 20
# The jar's constants for English, and its weights of exact, stem, synonym and paraphrase matches.
_ALPHA, _BETA, _GAMMA, _DELTA = 0.85, 0.2, 0.6, 0.75
_WEIGHTS = np.array([1.0, 0.6, 0.8, 0.6])


def _end(process: subprocess.Popen[bytes], files: ExitStack) -> None:
    with suppress(psutil.NoSuchProcess):
        # `java` may be a launcher script.
        for child in psutil.Process(process.pid).children(recursive=True) if process.poll() is None else ():
            child.kill()
    process.kill()
    process.wait()
    with suppress(OSError):
        files.close()


class LineServer:
    """Runs a Java program that answers each line with a line, and that can neither hang its caller nor outlive it.

    It ends when closed or collected, when Python exits, and, since its input then closes, when Python is killed.
    """

    def __init__(self, command: Sequence[str], timeout: float) -> None:
        self._timeout, files = timeout, ExitStack()
        # A file, because a pipe that nobody reads would fill up and stop the program.
        self._errors = files.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._errors)
        assert process.stdin and process.stdout
        self._input, self._output = files.enter_context(process.stdin), files.enter_context(process.stdout)
        self.close = weakref.finalize(self, _end, process, files)

    def ask(self, lines: Sequence[str]) -> list[str]:
        answers: SimpleQueue[bytes] = SimpleQueue()
        source, sink = self._output, self._input

        def converse() -> None:
            with suppress(OSError, ValueError):
                for line in lines:
                    sink.write(f"{line}\n".encode(errors="replace"))
                    sink.flush()
                    answers.put(source.readline())
            answers.put(b"")

        # Writing can block as well as reading, so both happen where this thread can give up on them.
        threading.Thread(target=converse, daemon=True).start()
        try:
            return [self._next(answers) for _ in lines]
        except BaseException:
            self.close()
            raise

    def _next(self, answers: SimpleQueue[bytes]) -> str:
        try:
            answer = answers.get(timeout=self._timeout)
        except Empty:
            raise MrgError(f"Java gave no answer in {self._timeout:g} seconds. Raise the option 'timeout'.") from None
        if not answer:
            self._errors.seek(0)
            said = " ".join(self._errors.read(300).decode(errors="replace").split())
            raise MrgError(f"Java stopped. It needs 2 GB of free memory. It said: {said or 'nothing'}")
        return answer.decode(errors="replace").strip()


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
        """The jar's own counts: lengths, function words, matches by stage, chunks and matched words."""
        # One process serves all calls, because it takes some ten seconds to load its paraphrases.
        if not (self._server and self._server.close.alive):
            self._server = LineServer([*self._command, "-", "-", "-stdio", "-l", "en", "-norm"], self._timeout)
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
