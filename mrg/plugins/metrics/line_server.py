"""Talking to a program that a metric runs beside Python."""

import subprocess
import tempfile
import threading
import weakref
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from queue import Empty, SimpleQueue

import psutil

from mrg.sdk import MrgError

_SHOWN_BYTES = 400


def _end(process: subprocess.Popen[bytes], files: ExitStack) -> None:
    with suppress(psutil.NoSuchProcess):
        # The program may be a launcher script, or have workers.
        for child in psutil.Process(process.pid).children(recursive=True) if process.poll() is None else ():
            child.kill()
    process.kill()
    process.wait()
    with suppress(OSError):
        files.close()


class LineServer:
    """Runs a program that answers each line with a line, and that cannot outlive its caller.

    It ends when closed or collected, when Python exits, and, since its input then closes, when Python is killed.
    Errors call it `name`, and give `advice` if it stops. `timeout` is the seconds to wait for each answer.
    """

    def __init__(self, command: Sequence[str], name: str, advice: str, timeout: float | None) -> None:
        self._name, self._advice, self._timeout, files = name, advice, timeout, ExitStack()
        # A file, because a pipe that nobody reads would fill up and stop the program.
        self._errors = files.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._errors)
        assert process.stdin and process.stdout
        self._input, self._output = files.enter_context(process.stdin), files.enter_context(process.stdout)
        self.close = weakref.finalize(self, _end, process, files)

    def ask(self, lines: Sequence[str]) -> list[str]:
        """Send the lines, and return an answer for each. Any failure ends the program."""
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
            silent = f"{self._name} gave no answer in {self._timeout:g} seconds."
            raise MrgError(f"{silent} Raise the option 'timeout'.") from None
        if not answer:
            self._errors.seek(0)
            said = " ".join(self._errors.read()[-_SHOWN_BYTES:].decode(errors="replace").split())
            raise MrgError(f"{self._name} stopped. {self._advice} It said: {said or 'nothing'}")
        return answer.decode(errors="replace").strip()
