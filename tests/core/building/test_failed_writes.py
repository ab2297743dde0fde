import errno
import os
import shutil

import pytest
import torch
from filelock import FileLock

from mrg import MrgError
from mrg.core import distributed
from mrg.core.batching.feature_store import FeatureStore
from mrg.core.files import cache_folder
from mrg.core.registry.events import Events
from mrg.inference.many_studies import write_drafts
from mrg.testing.phantom import default_phantom
from tests.support import predictions, read_jsonl


def read_only(*_arguments, **_options):
    raise OSError(errno.EROFS, os.strerror(errno.EROFS))


def test_a_disk_that_fills_while_drafting_keeps_whole_drafts_to_resume(deltanet_run, phantom, tmp_path):
    resource, out = pytest.importorskip("resource"), tmp_path / "drafts.jsonl"
    expected, limits = predictions(deltanet_run), resource.getrlimit(resource.RLIMIT_FSIZE)
    two_and_a_bit = len(b"".join((deltanet_run.path / "predictions.jsonl").read_bytes().splitlines()[:2])) + 30
    job = (deltanet_run._predictor, phantom, out, "test", {}, True, Events())
    resource.setrlimit(resource.RLIMIT_FSIZE, (two_and_a_bit, limits[1]))
    try:
        with pytest.raises(MrgError, match=r"Cannot write .*drafts\.jsonl: .* It holds 2 drafts\. Free .*--resume"):
            write_drafts(*job)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert len(read_jsonl(out)) == 2
    write_drafts(*job)
    assert [row["report"] for row in read_jsonl(out)] == [row["report"] for row in expected]


def test_a_read_only_run_resumes_only_if_it_is_finished(build, deltanet_run, tmp_path, monkeypatch):
    run = shutil.copytree(deltanet_run.path, tmp_path / "run")
    monkeypatch.setattr(FileLock, "acquire", read_only)
    assert build(out=run, resume=True).metrics == deltanet_run.metrics
    (run / "run.json").write_text((run / "run.json").read_text().replace('"finished": true', '"finished": false'))
    with pytest.raises(MrgError, match=r"Cannot write .*run: Read-only file system\. Choose another place"):
        build(out=run, resume=True)


@pytest.mark.parametrize(
    "write",
    [lambda: default_phantom(Events()), lambda: FeatureStore(cache_folder() / "f").add([("a", torch.ones(1, 1))])],
)
def test_a_read_only_cache_names_its_variable(write, tmp_path, monkeypatch):
    monkeypatch.setenv("MRG_CACHE", str(tmp_path))
    monkeypatch.setattr(os, "mkdir", read_only)
    with pytest.raises(MrgError, match=r"Read-only file system\. That is in mrg's cache\. Set MRG_CACHE"):
        write()


@pytest.mark.parametrize(("text", "raised"), [("Connection closed by peer [::1]:1", MrgError), ("A bug", RuntimeError)])
def test_a_lost_process_is_told_from_a_bug(text, raised, monkeypatch):
    monkeypatch.setattr(distributed.distributed, "init_process_group", lambda *_, **__: None)
    with (
        pytest.raises(raised, match=r"lost contact .* --resume|A bug"),
        distributed.DistributedContext(0, 2).connected(torch.device("cpu")),
    ):
        raise RuntimeError(text)
