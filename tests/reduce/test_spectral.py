import networkx as nx
import numpy as np
import pytest
from scipy.sparse.linalg import LinearOperator, eigsh

from kmeanslab.errors import InputError
from kmeanslab.io.graphs import from_edges, read_edges
from kmeanslab.reduce import spectral
from kmeanslab.reduce.spectral import embed, embed_series


def adjacency(graph):
    return nx.to_scipy_sparse_array(graph, dtype=float)


def test_a_long_cycle_has_each_eigenvalue_twice_and_embeds_as_a_circle():
    n = 5000
    embedding = embed(adjacency(nx.cycle_graph(n)), 4)
    expected = 1 - np.cos(2 * np.pi * np.array([0, 1, 1, 2, 2]) / n)
    np.testing.assert_allclose(embedding.eigenvalues, expected, rtol=1e-6)
    np.testing.assert_allclose(np.hypot(*embedding.points.T[:2]), np.sqrt(2 / n), rtol=1e-5)


@pytest.mark.parametrize(
    "graph",
    [
        nx.hypercube_graph(9),
        nx.star_graph(500),
        nx.complete_graph(410),
        nx.grid_2d_graph(22, 22),
        nx.balanced_tree(3, 6),
        nx.barabasi_albert_graph(500, 2, seed=0),
        nx.disjoint_union(nx.cycle_graph(300), nx.cycle_graph(300)),
        nx.karate_club_graph(),
    ],
    ids=["cube", "star", "complete", "grid", "tree", "grown", "two cycles", "weighted"],
)
def test_eigenpairs_match_a_dense_solver(graph):
    laplacian = nx.normalized_laplacian_matrix(graph).toarray()
    points, values, _ = embed(adjacency(graph), 8)
    np.testing.assert_allclose(values, np.linalg.eigvalsh(laplacian)[:9], atol=1e-9)
    np.testing.assert_allclose(laplacian @ points, points * values[1:], atol=1e-7)
    np.testing.assert_allclose(points.T @ points, np.eye(8), atol=1e-8)


@pytest.mark.parametrize(
    "graph", [nx.path_graph(3000), nx.grid_2d_graph(70, 70)], ids=["path", "grid"]
)
def test_long_thin_graphs_take_few_products(graph, monkeypatch):
    products = []

    def counting(shape, multiply, dtype):
        return LinearOperator(shape, lambda v: products.append(1) or multiply(v), dtype=dtype)

    monkeypatch.setattr(spectral, "LinearOperator", counting)
    laplacian = nx.normalized_laplacian_matrix(graph).tocsc()
    expected = np.sort(eigsh(laplacian, 3, sigma=-1e-6)[0])
    np.testing.assert_allclose(embed(adjacency(graph)).eigenvalues, expected, atol=1e-12)
    assert len(products) < 150


def test_two_triangles_and_a_lone_node_land_on_three_points():
    graph = from_edges(["ab", "bc", "ca", "xy", "yz", "zx"], nodes=["lone"])
    points, values, components = embed(graph.adjacency, unit_rows=True)
    assert components == 3 and values.tolist() == [0, 0, 0]
    assert len(np.unique(points.round(9) + 0, axis=0)) == 3
    np.testing.assert_allclose(np.linalg.norm(points, axis=1), 1)


def test_snapshots_share_a_frame_when_their_eigenvectors_swap():
    def box(*stretch):
        grid = nx.grid_graph((6, 6, 6))
        weights = [np.abs(np.subtract(a, b)) @ stretch for a, b in grid.edges]
        graph = from_edges(grid.edges, weights)
        return graph.adjacency, graph.nodes

    first, later = embed_series([box(1, 1.05, 1.1), box(1.1, 1.05, 1)])
    np.testing.assert_allclose(later.points, first.points, atol=0.005)
    assert np.abs(embed(box(1.1, 1.05, 1)[0]).points - first.points).max() > 0.1


def test_snapshots_with_no_node_in_common_are_refused():
    graphs = [from_edges(edges) for edges in (["ab", "bc", "cd"], ["wx", "xy", "yz"])]
    with pytest.raises(InputError, match="shares 0 nodes"):
        embed_series([(graph.adjacency, graph.nodes) for graph in graphs])


def test_oregon(mirror):
    graph = read_edges(mirror / "oregon1_010331.txt.gz")
    assert (len(graph.nodes), graph.adjacency.nnz // 2) == (10670, 22002)
    values = embed(graph.adjacency, 3).eigenvalues
    np.testing.assert_allclose(values, [0, 0.035829, 0.046103, 0.048738], atol=5e-7)
