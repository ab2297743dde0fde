from types import SimpleNamespace

import pytest

from mrg.core.training.allocator import keep_freed_memory


@pytest.mark.parametrize(
    ("libc", "environment", "changed"),
    [
        ("glibc", {}, True),
        ("glibc", {"MALLOC_TRIM_THRESHOLD_": "0"}, False),
        ("glibc", {"GLIBC_TUNABLES": "glibc.malloc.mmap_threshold=65536"}, False),
        ("", {}, False),
    ],
)
def test_only_a_glibc_that_the_user_has_not_tuned_is_changed(libc, environment, changed, monkeypatch):
    calls = []
    monkeypatch.setattr("platform.libc_ver", lambda: (libc, ""))
    monkeypatch.setattr("os.environ", environment)
    monkeypatch.setattr("ctypes.CDLL", lambda _: SimpleNamespace(mallopt=lambda *arguments: calls.append(arguments)))
    keep_freed_memory()
    assert bool(calls) == changed
