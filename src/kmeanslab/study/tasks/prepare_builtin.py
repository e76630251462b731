"""Data that needs no download."""

from pathlib import Path
from typing import Any

import numpy as np

from kmeanslab.io.dataset import Dataset
from kmeanslab.study.tasks.prepare import save

_COMMUNITIES = 6
_NODES_AT_FIRST, _NODES_ADDED = 400, 100


def table(output: Path, name: str, **settings: Any) -> None:
    from sklearn import datasets

    shipped = getattr(datasets, f"load_{name}")()
    truth = np.asarray(shipped.target_names)[shipped.target]
    save(output, Dataset(shipped.data, list(shipped.feature_names), truth=truth), **settings)


def growing_graph(output: Path, snapshot: int, **settings: Any) -> None:
    """Communities on a ring, whose nodes join in a random order."""
    import networkx

    from kmeanslab.io.graphs import Graph, from_edges
    from kmeanslab.study.tasks.prepare_graph import save_graph

    apart = np.abs(np.subtract.outer(*[np.arange(_COMMUNITIES)] * 2))
    chances = np.array([0.15, 0.012, 0.001, 0.001])[np.minimum(apart, _COMMUNITIES - apart)]
    whole = networkx.stochastic_block_model([100] * _COMMUNITIES, chances.tolist(), seed=0)
    arrivals = np.random.default_rng(0).permutation(len(whole)).tolist()

    def at(time: int) -> Graph:
        present = whole.subgraph(arrivals[: _NODES_AT_FIRST + _NODES_ADDED * (time - 1)])
        return from_edges(sorted(map(sorted, present.edges)))

    save_graph(output, at(snapshot), at(1) if snapshot > 1 else None, **settings)
