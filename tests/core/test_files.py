import os
import stat

import pytest
import torch

from mrg.core.batching.feature_store import FeatureStore
from mrg.core.files import replacing, write_json
from mrg.core.io.tensors import save_tensors
from mrg.core.runs.folder import RunFolder
from mrg.core.runs.log import Log

pytestmark = pytest.mark.skipif(os.name != "posix", reason="Windows has no permission bits.")


@pytest.fixture(autouse=True)
def usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_a_file_is_private_before_anything_is_written_and_replaces_a_public_one(tmp_path):
    write_json(path := tmp_path / "drafts.json", [], private=False)
    assert mode(path) == 0o644
    with replacing(path) as scratch:
        assert mode(scratch) == 0o600
        scratch.write_text("[1]")
    assert mode(path) == 0o600


def test_a_runs_folder_its_tensors_and_its_log_are_private(tmp_path):
    folder, log = RunFolder(tmp_path / "runs" / "one"), Log()
    with folder.locked():
        save_tensors({"weight": torch.ones(1)}, folder.weights)
        log.write_to(folder.log)
        log.message("A report.", False)
    paths = (folder.path.parent, folder.path, folder.weights, folder.log)
    assert [mode(path) for path in paths] == [0o755, 0o700, 0o600, 0o600]


def test_cached_features_are_private(tmp_path):
    store = FeatureStore(tmp_path / "features")
    store.add([("image", torch.ones(1, 2))])
    assert mode(store.folder) == 0o700
    assert [mode(path) for path in store.folder.iterdir()] == [0o600, 0o600]
