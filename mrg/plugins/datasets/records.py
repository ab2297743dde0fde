"""Reading past a bad record, so that all of them are listed at once and --skip-bad can leave them out."""

from dataclasses import replace

from mrg.sdk import Data, Excluded, Problem


class BadRecord(ValueError):
    """A fault of one row or entry. Whoever catches it knows the study and the origin."""


class Faults:
    def __init__(self) -> None:
        self._problems: list[Problem] = []

    def add(self, study: str, origin: str, error: BadRecord) -> None:
        """A record that names no study goes by its origin."""
        self._problems.append(Problem(str(error), study or origin, origin))

    def applied_to(self, data: Data) -> Data:
        """With an error for each fault. Its study is counted once, whatever the study's other records gave."""
        bad = dict.fromkeys(problem.study for problem in self._problems if problem.study)
        excluded = [each for each in data.excluded if each.id not in bad]
        return replace(
            data,
            studies=[study for study in data.studies if study.id not in bad],
            excluded=[*excluded, *(Excluded(study, "faulty record") for study in bad)],
            problems=[*data.problems, *self._problems],
        )
