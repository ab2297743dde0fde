from collections import Counter

import pytest


@pytest.fixture
def write(tmp_path):
    """Write a text file below the test's folder."""

    def write(name, text, encoding="utf-8"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return write


@pytest.fixture
def reasons():
    return lambda data: Counter(excluded.reason for excluded in data.excluded)


@pytest.fixture
def fault():
    """The study and the text of the only error, once it is clear that the study alone was left out for it."""

    def fault(data):
        (error,) = (problem for problem in data.problems if problem.error)
        assert data.studies and error.study not in [study.id for study in data.studies]
        assert [each.reason for each in data.excluded if each.id == error.study] == ["faulty record"]
        return f"{error.study} | {error.origin}: {error.message}"

    return fault
