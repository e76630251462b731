"""`split_merge="quick"` on real embeddings, against the defaults of faiss and SuperKMeans.

Our time includes the seeding and the labels of all rows. The peers only train their centres.
"""

from functools import partial

import faiss

from kmeanslab import KMeans

from . import shapes
from .older_peers import is_available, time_peer
from .timing import best_time, chosen, cost, duration, header, row


def _faiss(X, k):
    model = faiss.Kmeans(X.shape[1], k, min_points_per_centroid=1)  # that only silences a warning
    model.train(X)
    return model.centroids


def main():
    peers = {"faiss": lambda X, k: best_time(partial(_faiss, X, k))}
    if is_available("superkmeans"):
        peers["SuperKMeans"] = lambda X, k: time_peer("superkmeans", X, k, {})
        all_rows = {"sampling_fraction": 1.0}  # by default it trains on 30% of them
        peers["on all rows"] = lambda X, k: time_peer("superkmeans", X, k, all_rows)
    columns = [cell for name in peers for cell in (name, "our cost over its")]
    header("The quick setting", "data", "rows × columns, k", "ours", *columns)
    for name, X, k in shapes.each(chosen(shapes.EMBEDDINGS)):
        KMeans(3).fit(X[:5000])  # compile
        ours, model = best_time(partial(KMeans(k, split_merge="quick", random_state=0).fit, X))
        our_cost, cells = cost(X, model.cluster_centers_), []
        for peer in peers.values():
            seconds, centres = peer(X, k)
            cells += f"**{seconds / ours:.1f}×**", f"{our_cost / cost(X, centres) - 1:+.2%}"
        row(name, shapes.size(X, k), duration(ours), *cells)
