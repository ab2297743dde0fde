import os

import pytest
import torch

from mrg.core.batching import feature_store
from mrg.core.batching.feature_store import FeatureStore, folder_for

ROWS = {"a": torch.arange(6.0).reshape(2, 3).half(), "b": torch.full((5, 3), 1e9), "左": torch.ones(1, 3)}


def assert_holds(store, rows):
    torch.testing.assert_close({key: store.get(key) for key in rows}, rows, rtol=0, atol=0)


def test_rows_of_any_length_and_precision_come_back_from_several_shards(tmp_path, monkeypatch):
    monkeypatch.setattr(feature_store, "_SHARD_BYTES", 100)
    writer, reader = FeatureStore(tmp_path), FeatureStore(tmp_path)
    writer.add(ROWS.items())
    assert "a" in writer and "a" not in reader and len(list(tmp_path.glob("*.features"))) == 2
    reader.refresh()
    assert_holds(reader, ROWS)
    assert reader.get("c") is None


@pytest.mark.parametrize("suffix", ["features", "npy"])
def test_damage_anywhere_is_a_miss_and_never_a_wrong_row(tmp_path, suffix):
    FeatureStore(tmp_path).add([("a", ROWS["a"])])
    (file,) = tmp_path.glob(f"*.{suffix}")
    whole, used = file.read_bytes(), range(12) if suffix == "features" else range(128, 172)
    flipped = [whole[:n] + bytes([whole[n] ^ 0x81]) + whole[n + 1 :] for n in used]
    for content in (*flipped, whole[:8], b""):
        file.write_bytes(content)
        assert FeatureStore(tmp_path).get("a") is None
    file.unlink()
    assert FeatureStore(tmp_path).get("a") is None
    FeatureStore(tmp_path).add(ROWS.items())
    assert_holds(FeatureStore(tmp_path), ROWS)


def test_what_a_killed_build_left_is_deleted_but_not_what_another_is_writing(tmp_path):
    abandoned, growing = tmp_path / ".a.features.1.partial", tmp_path / ".b.features.2.partial"
    abandoned.touch()
    growing.touch()
    os.utime(abandoned, (0, 0))
    FeatureStore(tmp_path).add(ROWS.items())
    assert list(tmp_path.glob(".*")) == [growing]


def test_the_folder_follows_weights_preprocessing_and_options():
    encoder, probe = torch.nn.Linear(2, 2), torch.ones(2)
    first = folder_for(encoder, probe, {"size": 1})
    assert first == folder_for(encoder, probe, {"size": 1}) != folder_for(encoder, probe, {"size": 2})
    assert folder_for(encoder, probe + 1, {"size": 1}) != first
    encoder.bias.data += 1
    assert folder_for(encoder, probe, {"size": 1}) != first
