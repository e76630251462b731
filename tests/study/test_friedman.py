"""The tests across data sets, against a published example and an independent library."""

import numpy as np
import pandas as pd
import pytest

from kmeanslab.study.friedman import compare

# The AUC of four kinds of C4.5 on 14 data sets, in thousandths: Table 6 of Demšar, Statistical
# Comparisons of Classifiers over Multiple Data Sets, JMLR 7, 2006.
AUC = pd.DataFrame(
    {
        "plain": [763, 599, 954, 628, 882, 936, 661, 583, 775, 1000, 940, 619, 972, 957],
        "m": [768, 591, 971, 661, 888, 931, 668, 583, 838, 1000, 962, 666, 981, 978],
        "cf": [771, 590, 968, 654, 886, 916, 609, 563, 866, 1000, 965, 614, 975, 946],
        "m+cf": [798, 569, 967, 657, 898, 931, 685, 625, 875, 1000, 962, 669, 975, 970],
    }
)


def test_demsars_example():
    scores = AUC / 1000
    scores.loc[12, "cf"] += 1e-5  # he ranked this row before rounding it
    found = compare(-scores)
    ranks = {"m+cf": 1.964, "m": 2.0, "cf": 2.893, "plain": 3.143}
    assert found.ranks.to_dict() == pytest.approx(ranks, abs=5e-4)
    assert found.critical_difference == pytest.approx(1.25, abs=5e-3)
    # His χ² of 9.28 has no correction for ties, which are three pairs and one group of four.
    assert found.statistic * (1 - (3 * 6 + 60) / (14 * 60)) == pytest.approx(9.28, abs=5e-3)
    assert found.differ
    assert found.cliques() == [list(ranks)]


def test_the_pairs_agree_with_scikit_posthocs():
    """From its version 0.20: `posthoc_nemenyi_friedman`, and `posthoc_wilcoxon` with Holm."""
    pairs = compare(-AUC / 1000).pairs
    nemenyi = [0.998882, 0.170052, 0.061683, 0.226697, 0.088673, 0.971686]
    holm = [0.864117, 0.120983, 0.071649, 0.154248, 0.065811, 0.864117]
    assert list(pairs.p_nemenyi) == pytest.approx(nemenyi, abs=1e-6)
    assert list(pairs.p_holm) == pytest.approx(holm, abs=1e-6)
    assert list(pairs.iloc[4, :5]) == ["m", "plain", 10, 2, 2]


def test_a_strict_order_gives_overlapping_groups():
    found = compare(pd.DataFrame(np.tile(np.arange(4.0), (6, 1)), columns=list("abcd")))
    assert found.cliques() == [["a", "b"], ["b", "c"], ["c", "d"]]


def test_what_only_rounding_parts_is_a_tie():
    found = compare(pd.DataFrame({"a": [0.3, 1], "b": [0.1 + 0.2, 1], "c": [0.3, 1]}))
    assert (found.p_value, *found.pairs.p_holm, *found.ranks) == (1, 1, 1, 1, 2, 2, 2)


def test_two_algorithms_get_wilcoxons_exact_test():
    found = compare(pd.DataFrame({"a": np.zeros(6), "b": np.arange(1.0, 7)}))
    assert found.overall_p == pytest.approx(2 / 2**6)
