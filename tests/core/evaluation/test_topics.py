import numpy as np

from mrg.core.evaluation.topics import auc


def test_auc_counts_ties_as_half_and_needs_both_classes():
    assert auc(np.array([0.9, 0.5, 0.5, 0.1]), np.array([True, True, False, False])) == 3.5 / 4
    assert np.isnan(auc(np.array([0.9, 0.5]), np.array([True, True])))
