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
