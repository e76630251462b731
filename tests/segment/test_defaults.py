"""What the defaults make of a table: its scaling, its gaps, its mixed columns and K."""

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import StandardScaler

from kmeanslab import Segmenter
from kmeanslab.errors import InputError
from kmeanslab.io.frames import frame_table
from kmeanslab.io.roles import to_dataset
from kmeanslab.io.settings import ReadSettings
from kmeanslab.reduce.scaling import fit_scaling
from kmeanslab.segment.encode import fit_encoding

pytestmark = pytest.mark.filterwarnings("ignore:The silhouette", "ignore:.* alone makes up")


def read(frame, **settings):
    return to_dataset(frame_table(frame), ReadSettings(**settings))


def test_auto_standardises_columns_without_skew():
    X = np.random.default_rng(0).random((500, 3)) * [1, 50, 9000]
    np.testing.assert_allclose(fit_scaling(X, "auto").apply(X), StandardScaler().fit_transform(X))


@pytest.mark.parametrize("seed", range(5))
def test_auto_tames_skew_in_any_unit_and_can_be_undone(seed):
    X = np.random.default_rng(seed).lognormal(0, 1.5, (800, 2)) * [1, -1]
    X[0] *= 1e6
    scaling = fit_scaling(X, "auto")
    Z, other = scaling.apply(X), X * 1e-4 + 7
    assert (pd.DataFrame(Z[1:]).skew().abs() < 1).all() and np.abs(Z).max() < 8
    np.testing.assert_allclose(fit_scaling(other, "auto").apply(other), Z, atol=1e-6)
    np.testing.assert_allclose(scaling.restore(Z), X, rtol=1e-6)


def test_auto_leaves_alone_what_is_in_one_unit():
    rng = np.random.default_rng(0)
    years = pd.DataFrame(rng.random((90, 4)) * [1, 3, 9, 27], columns=[1990, 2000, 2010, 2020])
    embedding = rng.normal(size=(300, 64)) * np.linspace(1, 0.05, 64)
    for frame in years, embedding, datasets.load_digits().data:
        np.testing.assert_array_equal(fit_encoding(read(frame), "auto")[0], frame)


@pytest.mark.parametrize("levels", [2, 5, 40])
def test_a_category_counts_as_much_as_a_number(levels):
    rng = np.random.default_rng(levels)
    frame = pd.DataFrame(
        {"x": rng.random(900), "c": [f"l{i}" for i in rng.integers(levels, size=900)]}
    )
    variances = fit_encoding(read(frame, categories=True), "auto")[0].var(axis=0)
    assert len(variances) == 1 + levels and variances[1:].sum() == pytest.approx(variances[0])


def test_weights_act_as_repeated_rows_and_columns():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(datasets.make_blobs(90, random_state=1)[0], columns=["a", "b"])
    counts = rng.integers(4, size=90)
    weighted = Segmenter(3, weights="n", column_weights={"a": 2}).fit(frame.assign(n=counts))
    repeated = Segmenter(3).fit(frame.assign(again=frame.a).loc[frame.index.repeat(counts)])
    assert weighted.summary_["cost"] == pytest.approx(repeated.summary_["cost"])
    columns = ["share", "a", "b"]
    np.testing.assert_allclose(weighted.profile_[columns], repeated.profile_[columns])


def test_dates_are_days_and_doubtful_ones_are_refused():
    days = pd.date_range("2024-01-05", periods=20)
    expected = (days - pd.Timestamp(0)).days.tolist()
    for cells in days, days.date, *map(days.strftime, ["%Y-%m-%d", "%d.%m.%Y", "%m/%d/%Y"]):
        assert read(pd.DataFrame({"on": cells}), categories=True).X[:, 0].tolist() == expected
    doubtful = pd.DataFrame({"on": days[:5].strftime("%d/%m/%Y")})
    with pytest.raises(InputError, match="day or the month"):
        read(doubtful, categories=True)
    assert read(doubtful, features=("on",), date_format="%d/%m/%Y").X[:, 0].tolist() == expected[:5]


def test_a_few_gaps_are_filled_and_what_is_mostly_empty_is_left_out():
    frame = pd.DataFrame(np.random.default_rng(0).random((20, 4)), columns=list("abcd"))
    frame.loc[3, "a"] = frame.loc[5, ["a", "b"]] = frame.loc[2:, "d"] = np.nan
    data = read(frame, missing="auto")
    np.testing.assert_array_equal(data.X, frame.drop(5).fillna(frame.median())[list("abc")])
    notes = " ".join(data.notes)
    assert "'d' (90% empty)" in notes and "row 5 (mostly empty)" in notes and "1 in 'a'" in notes


@pytest.mark.parametrize("scale", ["auto", "none"])
def test_three_groups_and_an_outlier(scale):
    frame = pd.DataFrame({"v": [9, 10, 11, 19, 20, 21, 29, 30, 31, 999]})
    segmenter = Segmenter(scale=scale).fit(frame)
    assert segmenter.summary_["clear_groups"] and segmenter.n_clusters_ == 3
    assert adjusted_rand_score(segmenter.labels_[:9], np.arange(9) // 3) == 1
    assert segmenter.assign(frame)["outlier"].tolist() == [False] * 9 + [True]


@pytest.mark.parametrize("kind", ["uniform", "lognormal", "poisson"])
def test_data_without_groups_is_called_so(kind):
    segmenter = Segmenter().fit(getattr(np.random.default_rng(1), kind)(size=(500, 2)))
    assert "no clear groups" in segmenter.summary_["findings"][0]
    assert segmenter.profile_["share"].between(0.02, 0.85).all()


def test_scattered_strays_get_no_segments_of_their_own():
    rng = np.random.default_rng(0)
    X = np.vstack([rng.normal(size=(95, 40)), np.repeat(rng.normal(0, 8, (2, 40)), [3, 2], axis=0)])
    segmenter = Segmenter(scale="none").fit(X)
    assert np.bincount(segmenter.labels_).min() > 3
    assert segmenter.assign(X)["outlier"][95:].all()


def test_equal_rows_are_no_groups():
    summary = Segmenter().fit(pd.DataFrame({"a": [1.5] * 20, "b": 2.5})).summary_
    assert not summary["clear_groups"] and len(summary["segments"]) == 1


def test_a_fill_value_changes_neither_the_segments_nor_their_descriptions():
    frame = pd.DataFrame(datasets.make_blobs([50, 40, 30], random_state=1)[0], columns=["a", "b"])
    clean = Segmenter().fit(frame)
    spoilt = Segmenter().fit(pd.concat([frame, pd.DataFrame({"a": [9.97e36], "b": 0.5})]))
    assert spoilt.labels_[:-1].tolist() == clean.labels_.tolist()
    assert spoilt.summary_["explained"] == pytest.approx(clean.summary_["explained"], abs=0.01)


def test_neither_the_seed_nor_the_columns_order_changes_the_result():
    X, groups = datasets.make_blobs([200, 150, 100, 70, 40], 4, random_state=3)
    frame = pd.DataFrame(X * [1, 10, 100, 1000], columns=list("abcd"))
    first, second = Segmenter().fit(frame), Segmenter(random_state=5).fit(frame[list("cadb")])
    assert first.labels_.tolist() == second.labels_.tolist()
    assert np.mean(first.labels_ == groups) > 0.98  # the groups are in the order of their sizes


def test_the_profile_holds_what_pandas_finds():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.lognormal(size=(600, 2)) * [1, 800], columns=["a", "b"])
    frame["churn"] = np.where(rng.random(600) < 1 / (1 + frame.a), "yes", "no")
    segmenter = Segmenter(4).fit(frame)
    groups, profile = frame.groupby(segmenter.labels_), segmenter.profile_
    np.testing.assert_allclose(profile[["a", "b"]], groups[["a", "b"]].median())
    np.testing.assert_allclose(
        profile["churn = yes"], groups.churn.agg(lambda c: (c == "yes").mean())
    )
    for number, each in enumerate(segmenter.summary_["segments"]):
        meets = frame.eval(each["rule"]["text"].replace("≤", "<=").replace(",", ""))
        assert each["rule"]["covers"] == pytest.approx(meets[segmenter.labels_ == number].mean())
        assert each["rule"]["is_right"] == pytest.approx(
            np.mean(segmenter.labels_[meets] == number)
        )


@pytest.mark.parametrize("years", [[2020], [2020, 2021, 2022]])
def test_a_long_table_is_pointed_out(years):
    keys = [[f"c{i}" for i in range(20)], ["gdp", "births", "area"], years]
    frame = pd.MultiIndex.from_product(keys, names=["country", "what", "year"]).to_frame(
        index=False
    )
    with pytest.warns(UserWarning, match="long table.*every 'what'"):
        Segmenter(2).fit(frame.assign(value=np.random.default_rng(0).random(len(frame))))


@pytest.fixture
def tables(mirror):
    if not (folder := mirror.parent / "tables").is_dir():
        pytest.skip("needs the folder `tables` beside the real data")
    return folder


@pytest.mark.parametrize("seed", range(3))
def test_round_groups_that_the_scaling_stretches_are_not_cut_up(seed):
    centres = np.repeat([[0, 0], [14, 7], [28, 0], [45, 8]], 150, axis=0)
    frame = pd.DataFrame(np.random.default_rng(seed).normal(centres), columns=["a", "b"])
    assert np.bincount(Segmenter().fit(frame).labels_).tolist() == [150] * 4


@pytest.mark.slow
def test_real_tables_get_segments_of_a_useful_size(tables):
    for path in tables.iterdir():
        frame = pd.read_parquet(path) if path.suffix == ".parquet" else pd.read_csv(path)
        segmenter = Segmenter().fit(frame)
        assert segmenter.profile_["share"].between(0.02, 0.85).all(), path.name
        assert segmenter.predict(frame).tolist() == segmenter.labels_.tolist()


@pytest.mark.slow
def test_each_rfm_segment_keeps_its_rows(tables):
    frame = pd.read_parquet(tables / "rfm.parquet")
    fit = Segmenter(features="Recency,Frequency,TotalSpend").fit(frame, "Segment")
    assert (frame.Segment == fit.cluster_names_[fit.labels_]).groupby(
        frame.Segment
    ).mean().min() >= 0.9


@pytest.mark.slow
def test_auto_finds_classes_better_than_the_other_scalings(mirror, tables):
    names = ("digits", "iris", "wine", "breast_cancer")
    sets = [getattr(datasets, f"load_{name}")(return_X_y=True) for name in names]
    for name in "ecoli", "statlog":
        sets.append([np.loadtxt(mirror / f"{name}.{part}.gz") for part in ("data", "labels0")])
    seeds, penguins = (
        np.loadtxt(mirror / "seeds_dataset.txt"),
        pd.read_csv(tables / "penguins.csv").dropna(),
    )
    shops = pd.read_csv(tables / "Wholesale-customers-data.csv")
    sets += [
        (seeds[:, :7], seeds[:, 7]),
        (penguins.iloc[:, 2:6], penguins.species),
        (shops.iloc[:, 3:], shops.Channel),
    ]
    scores = pd.DataFrame(
        {
            scale: [
                adjusted_rand_score(y, Segmenter(len(set(y)), scale=scale).fit_predict(X))
                for X, y in sets
            ]
            for scale in ("auto", "none", "standard", "minmax")
        }
    )
    print(scores.mean())
    assert scores.mean().idxmax() == "auto" and abs(scores["auto"][0] - scores["none"][0]) <= 0.02
