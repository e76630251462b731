"""Text, sparse files, cosine and limits on size, through the command and `Segmenter`."""

import gzip
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import io, sparse
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import adjusted_rand_score, silhouette_score

from kmeanslab import KMeans, Segmenter

TOPICS = {
    "cards": ["card", "pin", "blocked", "lost", "stolen"],
    "money": ["rate", "exchange", "euro", "dollar", "fee"],
    "phone": ["app", "login", "crash", "update", "screen"],
}


def labels(folder):
    return pd.read_csv(f"{folder}/labels.csv", keep_default_na=False, na_values=[""])


def read_json(path):
    return json.loads(Path(path).read_text())


@pytest.fixture
def tickets(run):
    rng = np.random.default_rng(0)
    topics = rng.choice(list(TOPICS), 150)
    texts = [f"my <i>{' '.join(rng.choice(TOPICS[topic], 5))}, please" for topic in topics]
    frame = pd.DataFrame({"id": range(1000, 1150), "message": texts, "topic": topics})
    frame.loc[[4, 9], "message"] = ["", "?!"]
    frame.to_csv("tickets.csv", index=False)
    return frame


@pytest.fixture
def counts(run):
    """Three groups, each with ten columns of its own, in m.npz."""
    rng, groups = np.random.default_rng(0), np.arange(120) % 3
    X = rng.poisson(0.05 + 3 * (np.arange(60) // 10 == groups[:, None])).astype(float)
    sparse.save_npz("m.npz", sparse.csr_array(X))
    return X, groups


def test_text_is_clustered_by_tfidf_and_cosine(run, tickets):
    result = run("cluster tickets.csv --text message --truth topic -k 3 -o a")
    assert "2 documents with no word, in lines 6, 11" in result.output
    found, model = labels("a"), read_json("a/model.json")
    assert found.index[found.cluster.isna()].tolist() == [4, 9]
    assert found.message.fillna("").tolist() == tickets.message.tolist()
    found = found.dropna(subset="cluster")
    assert adjusted_rand_score(found.topic, found.cluster) == 1
    X = TfidfVectorizer().fit_transform(found.message).toarray()
    distances = cdist(X, model["centres"], "cosine")
    assert found.cluster.tolist() == distances.argmin(axis=1).tolist()
    assert found.distance.to_numpy() == pytest.approx(distances.min(axis=1), rel=1e-5)
    summary, page = read_json("a/summary.json"), Path("a/report.html").read_text()
    assert summary["cost"] == pytest.approx(distances.min(axis=1).sum())
    assert summary["silhouette"] == pytest.approx(silhouette_score(X, found.cluster))
    words = sorted(sorted(each["description"].split(", ")) for each in summary["segments"])
    assert words == sorted(map(sorted, TOPICS.values()))
    assert found.message[found.distance.idxmin()].replace("<i>", "&lt;i&gt;") in page
    assert "my <i>" not in page


@pytest.mark.parametrize("more", ["", "--method auto", "--pca 4", "--soft"])
def test_text_with_hints_names_new_documents(run, tickets, more):
    tickets.assign(topic=tickets.topic.mask(tickets.index % 3 == 0)).to_csv("h.csv", index=False)
    run(f"cluster h.csv --text message --hints topic -o a {more}")
    assert (labels("a").cluster == tickets.topic).sum() == 148
    Path("new.csv").write_text('message\n"Lost card, PIN blocked"\nbonjour\neuro exchange fee\n')
    assert "1 document with no known word" in run("assign a new.csv -o b").output
    assert labels("b").cluster.fillna("").tolist() == ["cards", "", "money"]


@pytest.mark.parametrize("name", ["t.csv", "t.tsv", "t.xlsx", "t.parquet"])
@pytest.mark.parametrize("columns", [["Body"], ["Body", "tag"]])
def test_documents_are_never_taken_for_layout(run, name, columns):
    texts = ["pay 10; 20; 30", "Hello,\nyou, there", "", "10 20 30", "# not a comment", "last one"]
    frame = pd.DataFrame({"Body": texts, "tag": [*"abcd", "", ""]})[columns]
    frame.to_csv("t.csv", index=False)
    frame.to_csv("t.tsv", index=False, sep="\t")
    frame.to_parquet("t.parquet")
    frame.to_excel("t.xlsx", index=False)
    assert "1 document with no word" in run(f"cluster {name} --text body -k 2 -o a").output
    assert labels("a").Body.fillna("").tolist() == texts


def test_text_is_refreshed_from_earlier_labels(run, tickets):
    run("cluster tickets.csv --text message --id id -k 3 -o a")
    run("cluster tickets.csv --text message --id id --hints a/labels.csv -o b")
    assert read_json("b/summary.json")["refresh"]["stayed"] == 148


@pytest.mark.parametrize("name", ["m.npz", "coo.npz", "untidy.npz", "m.mtx", "m.mtx.gz"])
def test_sparse_files_are_clustered_and_assigned(run, counts, name):
    X, groups = counts
    tidy = sparse.csr_array(X)
    sparse.save_npz("coo.npz", tidy.tocoo())
    io.mmwrite("m.mtx", tidy)
    Path("m.mtx.gz").write_bytes(gzip.compress(Path("m.mtx").read_bytes()))
    # Each value in two halves, with falling 64-bit indices.
    order = np.lexsort((-tidy.indices, tidy.tocoo().row)).repeat(2)
    parts = {"data": tidy.data[order] / 2, "indices": tidy.indices[order].astype(np.int64)}
    np.savez("untidy.npz", **parts, indptr=2 * tidy.indptr, shape=X.shape, format="csr")
    run(f"cluster {name} -o a")
    run(f"assign a {name} -o b")
    found, summary = labels("a"), read_json("a/summary.json")
    assert adjusted_rand_score(groups, found.cluster) == 1
    assert labels("b").equals(found)
    means = pd.DataFrame(X).groupby(found.cluster).mean().to_numpy()
    cost = ((X - means[found.cluster]) ** 2).sum()
    assert summary["cost"] == pytest.approx(cost)
    assert summary["explained"] == pytest.approx(1 - cost / ((X - X.mean(axis=0)) ** 2).sum())
    for cluster, column, value in pd.read_csv("a/centres.csv").itertuples(index=False):
        assert value == pytest.approx(means[cluster, int(column[1:]) - 1])


@pytest.mark.parametrize("name", ["z.npy", "z.npz"])
def test_cosine_ignores_lengths_and_counts_rows_of_zeros(run, counts, name):
    X, groups = counts
    X = X * np.random.default_rng(0).lognormal(0, 3, (120, 1))
    X[0] = 0
    np.save("z.npy", X)
    sparse.save_npz("z.npz", sparse.csr_array(X))
    assert "no direction: 1." in run(f"cluster {name} --metric cosine -o a").output
    run(f"assign a {name} -o b")
    found = labels("a")
    assert labels("b").equals(found)
    assert adjusted_rand_score(groups[1:], found.cluster[1:]) == 1
    assert found.loc[0, ["cluster", "distance", "outlier"]].tolist() == [0, 1, True]
    cost = cdist(X[1:], read_json("a/model.json")["centres"], "cosine").min(axis=1).sum()
    assert read_json("a/summary.json")["cost"] == pytest.approx(cost)


@pytest.mark.parametrize("more", ["--max-size 30", "--min-size 25% --pca 3", "--max-size .25"])
def test_equal_sizes_are_the_cheapest_for_their_centres(run, counts, more):
    X = counts[0]
    np.save("d.npy", X)
    run(f"cluster {'m.npz' if '30' in more else 'd.npy'} -k 4 --scale none {more} -o a")
    found, model = labels("a").cluster, read_json("a/model.json")
    assert found.value_counts().tolist() == [30] * 4
    costs = cdist(X, model["centres"], "sqeuclidean")
    seats = costs.repeat(30, axis=1)
    best = seats[linear_sum_assignment(seats)].sum()
    assert costs[np.arange(120), found].sum() == pytest.approx(best)
    assert (model["min_size"] or model["max_size"]) in (30, 0.25)


def test_quick_is_one_fit_through_the_command_the_segmenter_and_the_class(run):
    np.save("e.npy", X := np.random.default_rng(0).normal(size=(900, 20)))
    run("cluster e.npy -k 30 --scale none --quick -o a")
    expected = KMeans(30, split_merge="quick", random_state=0).fit(X).labels_
    assert adjusted_rand_score(labels("a").cluster, expected) == 1
    assert (
        adjusted_rand_score(Segmenter(30, scale="none", quick=True).fit(X).labels_, expected) == 1
    )


def test_k_is_chosen_among_those_that_meet_the_limits(run, counts):
    assert "only for K = 6, 7, 8." in run("cluster m.npz --min-size 15 --max-size 20 -o a").output
    assert labels("a").cluster.value_counts().between(15, 20).all()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("m.npz -k 3 --min-size 41", "--min-size 41 can't be met"),
        ("m.npz --max-size 5", "at least 12 rows. Or set another -k"),
        ("m.npz --max-size 1.5", "a share such as 0.1"),
        ("m.npz --min-size 5 --soft", "--min-size can't be combined with --soft"),
        ("m.npz --hints y.npy --quick", "--quick can't be combined with --hints"),
        ("m.npz --metric cosine --soft -k 2", "no cosine metric"),
        ("m.npz --hints y.npy --method nguyen", "nguyen can't take sparse rows"),
        ("m.npz --features x1", "--features does not apply to sparse files"),
        ("cut.mtx", "not a valid sparse matrix"),
        ("outside.npz", "not a valid sparse matrix"),
        ("nan.npz", "NaN in row 1, column 0"),
        ("zeros.npz --metric cosine -k 2", "are all 0"),
        ("wide.npz -k 20000", "of memory"),
        ("tickets.csv --text message --metric euclidean", "compared by cosine"),
        ("tickets.csv --text message --categories", "--categories does not apply"),
        ("tickets.csv --text message --hints topic --max-size 90", "combined with --hints"),
        ("tickets.csv --text mesage", "Did you mean 'message'"),
    ],
)
def test_what_cannot_work_is_refused(run, counts, tickets, line, message):
    np.save("y.npy", counts[1])
    Path("cut.mtx").write_text("%%MatrixMarket matrix coordinate real general\n3 3 2\n1 1 1\n")
    np.savez("outside.npz", data=[1.0], indices=[7], indptr=[0, 1, 1], shape=(2, 2), format="csr")
    sparse.save_npz("nan.npz", sparse.csr_array([[1, 0], [np.nan, 2], [0, 1]]))
    sparse.save_npz("zeros.npz", sparse.csr_array((5, 4)))
    sparse.save_npz("wide.npz", sparse.eye_array(20_000, 500_000, format="csr"))
    assert message in run(f"cluster {line}", fails=True).output


def test_a_model_refuses_rows_of_another_kind(run, counts, tickets):
    run("cluster m.npz -k 3 -o a")
    sparse.save_npz("narrow.npz", sparse.csr_array(counts[0][:, :9]))
    assert "the model needs 60" in run("assign a narrow.npz", fails=True).output
    assert "fitted to a sparse matrix" in run("assign a tickets.csv", fails=True).output


def test_segmenter_takes_text_and_sparse_matrices(tickets, counts):
    X, groups = counts
    fitted = Segmenter(3, metric="cosine").fit(sparse.csc_matrix(X))
    assert adjusted_rand_score(groups, fitted.labels_) == 1
    assert fitted.predict(sparse.coo_array(5 * X)).tolist() == fitted.labels_.tolist()
    fitted = Segmenter(text="message").fit(tickets, "topic")
    fitted.save("model.json")
    with pytest.warns(UserWarning, match="2 documents with no known word"):
        assert (Segmenter.load("model.json").assign(tickets).cluster == tickets.topic).sum() == 148


@pytest.mark.parametrize("write", [lambda x: str(x.tolist()), np.array2string])
def test_a_csv_column_of_vectors_reads_as_parquets_does(run, write):
    X = np.random.default_rng(0).normal(size=(40, 30)).round(4)
    frame = pd.DataFrame({"name": [f"n{i}" for i in range(40)], "vector": list(X)})
    frame.to_parquet("v.parquet")
    frame.assign(vector=list(map(write, X))).to_csv("v.csv", index=False)
    run("cluster v.parquet -k 3 -o a")
    run("cluster v.csv -k 3 -o b")
    assert Path("a/centres.csv").read_text() == Path("b/centres.csv").read_text()
    frame.assign(vector=list(map(write, [*X[1:], X[0, :2]]))).to_csv("odd.csv", index=False)
    assert "the vector has 2 values" in run("cluster odd.csv", fails=True).output
