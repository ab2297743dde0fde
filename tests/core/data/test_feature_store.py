import pytest
import torch

from mrg.core.data.feature_store import TensorCache, folder_for


@pytest.mark.parametrize("damage", [lambda b: b[:-4], lambda b: b[:-1] + b"\x01", lambda b: b""])
def test_a_damaged_entry_is_a_miss(tmp_path, damage):
    TensorCache(tmp_path).put("abc", torch.ones(2, 3))
    assert torch.equal(TensorCache(tmp_path).get("abc"), torch.ones(2, 3))
    (file,) = (path for path in tmp_path.rglob("*") if path.is_file())
    file.write_bytes(damage(file.read_bytes()))
    assert TensorCache(tmp_path).get("abc") is None


def test_the_folder_follows_weights_preprocessing_and_options():
    encoder, probe = torch.nn.Linear(2, 2), torch.ones(2)
    first = folder_for(encoder, probe, {"size": 1})
    assert first == folder_for(encoder, probe, {"size": 1}) != folder_for(encoder, probe, {"size": 2})
    assert folder_for(encoder, probe + 1, {"size": 1}) != first
    encoder.bias.data += 1
    assert folder_for(encoder, probe, {"size": 1}) != first
