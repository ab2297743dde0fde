import torch

from mrg.plugins.fusions.standardise import Standardiser
from mrg.sdk import Memory


def test_batches_of_one_class_each_keep_what_tells_the_classes_apart():
    torch.manual_seed(0)
    norm = Standardiser(3).train()
    means = [norm([Memory.full(torch.randn(16, 3) + 10 * (step % 2), ())])[0].values.mean() for step in range(40)]
    assert means[-2] < -0.8 and means[-1] > 0.8
    assert torch.allclose(norm.mean, torch.tensor(5.0), atol=0.2)
    assert torch.allclose(norm.variance, torch.tensor(26.0), atol=2)


def test_features_that_train_are_scaled_by_their_own_batch():
    (scaled,) = Standardiser(3).train()([Memory.full(torch.randn(16, 3).add(10).requires_grad_(), ())])
    assert scaled.values.mean(0).abs().max() < 1e-4
