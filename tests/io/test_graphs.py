import networkx as nx
import numpy as np
import pytest

from kmeanslab.errors import InputError
from kmeanslab.io.graphs import read_edges
from kmeanslab.io.settings import ReadSettings


def read(tmp_path, text, **settings):
    (tmp_path / "g.txt").write_text(text)
    return read_edges(tmp_path / "g.txt", ReadSettings(**settings))


@pytest.mark.parametrize(
    "text",
    [
        "2 10\n10 3\n",
        "# a comment\n% another\n\n2\t10\r\n  10\t\t3\r\n",
        "source,target\n2,10\n10,3\n",
        "user;friend;\n2;10;\n;;\n10;3;\n",
        "10 3\n3 10\n2 10\n2 2\n",
        "2 10 {}\n10 3 {}\n",
        "2.0,10.0\n10.0,3.0\n",
        "2,10.0\n10,3.0\n",
        "a,b\n2,1e+01\n10,3.0\n",
        "source,target\n2,10\n#2,3\n10,3\n",
        "#source target\n2 10\n#2 3\n10 3\n",
        "sep=;\nLinks, 2024\n\nKind;Target;Source\nfriend;10;2\n;3;10\n",
        "from\tto\n2\t\t10\n10\t3\t\n",
    ],
)
def test_spellings_of_one_path(tmp_path, text):
    graph = read(tmp_path, text)
    assert graph.nodes.tolist() == ["2", "3", "10"]
    assert graph.adjacency.toarray().tolist() == [[0, 0, 1], [0, 0, 1], [1, 1, 0]]


def test_every_node_is_accounted_for(tmp_path):
    graph = read(tmp_path, "a b\nb c\nc a\nx y\ny z\nz x\nlone\n007 007\n")
    assert graph.nodes.tolist() == ["007", "a", "b", "c", "lone", "x", "y", "z"]
    assert "4 components (lone nodes: 2)" in graph.notes[-1]


@pytest.mark.parametrize(
    "text",
    [
        'from,to,weight\n"New York",Oslo,2.5\nOslo,Rome,1\nOslo,New York,2\n',
        "Id,Weight,Source,Target,Type\n0,2.5,New York,Oslo,x\n1,1,Oslo,Rome,y\n",
        "from,to,flights\nNew York,Oslo,2.5\nOslo,Rome,1\n",
        "New York;Oslo;2,5\nOslo;Rome;1\n",
        "\"New York\" Oslo {'weight': 2.5, 'a': 1}\nOslo Rome {}\n",
    ],
)
def test_weights_and_names_with_spaces(tmp_path, text):
    graph = read(tmp_path, text)
    assert graph.nodes.tolist() == ["New York", "Oslo", "Rome"]
    assert graph.adjacency.toarray().tolist() == [[0, 2.5, 0], [2.5, 0, 1], [0, 1, 0]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a b 1\nb c -2\n", "from 'b' to 'c' has the weight -2"),
        ("a b 1\nb c x\n", "line 2.*no number"),
        ("a b 1\nb c\n", "line 2.*no weight"),
        ("a b\nb c d e\n", "line 2 has 4 fields"),
        ("1,2\n2,3\n3 4\n", "line 3 does not use"),
        ("who,knows\na,b\nb,c\n", "header or an edge"),
        ("# nothing\n", "no edge"),
    ],
)
def test_faults_are_named(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


@pytest.mark.parametrize(("suffix", "kind"), [("xlsx", "excel"), ("parquet", "parquet")])
def test_edges_in_other_tables(tmp_path, suffix, kind):
    club = nx.karate_club_graph()
    getattr(nx.to_pandas_edgelist(club), f"to_{kind}")(tmp_path / f"g.{suffix}")
    graph = read_edges(tmp_path / f"g.{suffix}")
    np.testing.assert_array_equal(graph.adjacency.toarray(), nx.to_numpy_array(club))


@pytest.mark.parametrize("kind", ["graphml", "gml", "gexf", "edgelist"])
def test_files_that_networkx_writes(tmp_path, kind):
    club = nx.karate_club_graph()
    getattr(nx, f"write_{kind}")(club, tmp_path / f"g.{kind}")
    graph = read_edges(tmp_path / f"g.{kind}")
    np.testing.assert_array_equal(graph.adjacency.toarray(), nx.to_numpy_array(club))


@pytest.mark.parametrize(
    ("text", "settings"),
    [
        ("#made,today\nsource,target\n#ski,snow\n# a note, too\nsnow,ice\n", {}),
        ("tag,word\nsnow,ice\n#ski,snow\n", {"header": True}),
        ("tag,word,weight\nsnow,ice,1\n#ski,snow,2\n", {}),
        ("snow ice\n#ski snow\nsnow #ski\n", {}),
    ],
)
def test_a_hashtag_is_a_node(tmp_path, text, settings):
    graph = read(tmp_path, text, **settings)
    assert graph.nodes.tolist() == ["#ski", "ice", "snow"] and graph.adjacency.nnz == 4


def test_a_line_that_could_be_an_edge_is_not_dropped_in_silence(tmp_path):
    assert "Lines left out as comments: 2." in read(tmp_path, "a b\n#c b\nb d\n").notes


@pytest.mark.parametrize(
    ("labels", "nodes"),
    [(("", ""), "123"), (('label "x"', 'label "x"'), "123"), (('label "b"', 'label "é"'), "abé")],
)
def test_gml_nodes_go_by_their_ids_unless_each_has_its_own_label(tmp_path, labels, nodes):
    (tmp_path / "g.gml").write_text(
        'graph [ node [ id 1 label "a" ] node [ id 2 {} ] node [ id 3 {} ]'.format(*labels)
        + " edge [ source 1 target 2 ]" * 2
        + " ]",
        encoding="utf-8",
    )
    graph = read_edges(tmp_path / "g.gml")
    assert graph.nodes.tolist() == list(nodes) and graph.adjacency.nnz == 2


def test_names_that_look_the_same_are_one_node_and_near_ones_are_pointed_out(tmp_path):
    (tmp_path / "g.txt").write_text("José Ann\nJose\u0301 ann\n", encoding="utf-8")
    graph = read_edges(tmp_path / "g.txt")
    assert graph.nodes.tolist() == ["Ann", "José", "ann"] and "('ann', 'Ann')" in graph.notes[1]
