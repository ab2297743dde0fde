"""What text decoders, metrics and extractors share: being told of a job, and failing for one study alone."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from mrg.core.contracts.study import Study
from mrg.core.errors import MrgError
from mrg.core.text import counted

_NAMED = 5


@dataclass(frozen=True)
class Failure:
    """Stands for one study's result, which a plugin could not make. It is counted and named, and never used."""

    reason: str
    """A sentence for the user. Results store it, so quote no report."""


def name_failures(reasons: Mapping[str, str]) -> str:
    """Name the first few studies that failed for each reason. `reasons` is by study id."""
    sentences = []
    for reason in dict.fromkeys(reasons.values()):
        ids = [study for study in reasons if reasons[study] == reason]
        more = f" and {len(ids) - _NAMED:,} more" * (len(ids) > _NAMED)
        sentences.append(f"{', '.join(ids[:_NAMED])}{more}: {reason}")
    return " ".join(sentences)


class ExtractionError(MrgError):
    """Some reports could not be read, where the caller needs them all. `failures` has them by their text."""

    def __init__(self, failures: Mapping[str, Failure]) -> None:
        reasons = " ".join(dict.fromkeys(failure.reason for failure in failures.values()))
        super().__init__(f"The extractor failed on {counted(len(failures), 'text')}. {reasons}")
        self.failures = failures


@contextmanager
def naming_studies(studies: Iterable[Study]) -> Iterator[None]:
    """Reword the block's `ExtractionError` with the ids of the studies whose reports it is about."""
    try:
        yield
    except ExtractionError as error:
        if not (reasons := {s.id: error.failures[s.report].reason for s in studies if s.report in error.failures}):
            raise
        raise MrgError(
            f"The extractor failed on {counted(len(reasons), 'report')}, and this job needs the findings of all. "
            f"{name_failures(reasons)} Try again, or leave them out of the data."
        ) from error


class JobAware:
    """A plugin that is told when a job over a data set begins."""

    def begin_job(self, studies: Sequence[Study]) -> None:
        """Hear of studies whose texts are to come. Optional, and it may be called again with more.

        It is for a plugin that sends texts elsewhere, and so must know the names that the data gives. Learn nothing
        else: test studies are among them. Only after this may a plugin cache anything of a study on disk. Builds,
        evaluations, scoring and labelling call it, and drafting from a loaded run never does.
        """
