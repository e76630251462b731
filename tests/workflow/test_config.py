"""What a config may say, and what is said when it is wrong."""

import pytest
import yaml
from projects import ROOT

from kmeanslab.errors import InputError
from kmeanslab.study.config.layers import file_layer, importers_layers, own_layers
from kmeanslab.study.config.load import load_config

CLEAN = """\
datasets:
  customers: {path: café.csv, id: customer_id, truth: segment, scale: standard}
studies:
  segments:
    dataset: customers
    algorithms: [kmeans, soft_kmeans, {name: gmm, estimator: sklearn.mixture.GaussianMixture}]
    k: [3, 5, 8]
    reduction: [none, pca-2]
    predictor: {kind: column, name: last_year}
    corruption: [0, 0.25]
    repeats: 10
"""


@pytest.fixture
def load(tmp_path):
    (tmp_path / "café.csv").touch()

    def load(content, overrides=None):
        path = tmp_path / "config.yaml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_config(ROOT, [file_layer(path), *own_layers(overrides or {}, [], False)[-1:]])

    return load


def test_own_entries_join_the_shipped_ones_and_become_the_default(load, tmp_path):
    config = load(CLEAN)
    assert config.targets["all"] == ["segments"]
    assert "seeds" in config.studies
    customers = config.datasets["customers"]
    assert (tmp_path / "café.csv").samefile(customers.path[0])
    assert customers.hints == ["last_year"]  # so it is never a feature


def test_without_own_studies_the_default_is_the_demo(load):
    config = load("datasets:\nstudies:\n")
    assert config.targets["all"] == config.targets["demo"]


def test_a_partial_entry_amends_and_a_whole_one_replaces(load):
    config = load("datasets: {iris: {path: café.csv}}\nstudies: {seeds: {repeats: 2}}")
    assert config.datasets["iris"].builtin is None
    assert (config.studies["seeds"].repeats, config.studies["seeds"].k) == (2, [3, 10])


def test_values_from_the_command_line_arrive_as_text(load):
    algorithm = {"name": "kmeans", "params": {"n_init": "2", "split_merge": "false"}}
    config = load(CLEAN, {"studies": {"segments": {"k": ["2", "3"], "algorithms": [algorithm]}}})
    study = config.studies["segments"]
    assert study.dataset[0].k == [2, 3]
    assert study.algorithms[0].params.items() >= {"n_init": 2, "split_merge": False}.items()


def test_an_override_changes_only_its_key_at_any_depth(load):
    def predictor(override):
        config = load(CLEAN, {"studies": {"segments": {"predictor": override}}})
        return config.studies["segments"].predictor[0].model_dump(include={"kind", "name"})

    assert predictor({"name": "old"}) == {"kind": "column", "name": "old"}
    assert predictor({"kind": "noisy"}) == {"kind": "noisy"}


def test_snakemakes_merged_config_is_parted_into_its_file_and_its_overrides(tmp_path):
    (tmp_path / "café.csv").touch()
    (path := tmp_path / "other.yaml").write_text(CLEAN.replace("customer_id", "no"))
    merged = yaml.safe_load(path.read_text())
    merged["studies"]["segments"]["repeats"] = "3"
    config = load_config(ROOT, own_layers(merged, [path], shared=False))
    assert (config.datasets["customers"].id, config.studies["segments"].repeats) == ("no", 3)


def test_an_importers_own_keys_are_left_alone():
    study = {"dataset": "iris", "algorithms": "kmeans", "k": 2}
    config = {"samples": "s.tsv", "studies": {"s": study}}
    assert load_config(ROOT, importers_layers(config)).targets["all"] == ["s"]


@pytest.mark.parametrize("setting", ["rank_by: accuracy", "k: truth", "predictor: truth"])
def test_what_needs_the_truth_says_so(load, setting):
    study = {"dataset": "d", "algorithms": "kmeans", "k": 2} | yaml.safe_load(setting)
    with pytest.raises(InputError, match=f"studies.s.{setting.split(':')[0]}: .*d has no `truth`"):
        load("datasets: {d: {path: café.csv}}", {"studies": {"s": study}})


def test_a_series_and_a_data_sets_own_settings(load):
    parts = "[growing_graph, {name: iris, k: 2..4}]"
    study = load(f"studies: {{s: {{dataset: {parts}, algorithms: kmeans, k: 6}}}}").studies["s"]
    graphs = [(f"growing_graph_{number}", [6]) for number in (1, 2, 3)]
    assert [(part.name, part.k) for part in study.dataset] == [*graphs, ("iris", [2, 3, 4])]


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "  \n\n"),
        CLEAN.replace("0.25", "25e-2"),
        CLEAN.replace("10", '"10"').replace("none,", "None,"),
    ],
    ids=["bom", "utf-16", "windows", "crlf", "blanks", "exponent", "quotes and capitals"],
)
def test_a_config_as_people_save_it(load, saved):
    assert vars(load(saved)) == vars(load(CLEAN))


@pytest.mark.parametrize("column", ["no", "007", "2024", "1_000", "12:30", "2024-01-02"])
def test_column_names_stay_as_typed(load, column):
    assert load(CLEAN.replace("customer_id", column)).datasets["customers"].id == column


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("repeats:", "repeat:", r"studies.segments: .*'repeat'. Did you mean repeats\? It accepts"),
        ("studies:", "study:", "'study'. Did you mean studies"),
        ("[kmeans,", "[k-means,", r"algorithms \(entry 1\): .*Did you mean kmeans.*nguyen"),
        ("[kmeans,", "[{name: ergun, params: {alpha: 0.4}},", "alpha of ergun .* under 0.2"),
        ("[kmeans,", "[{name: kmeans, params: {inti: random}},", "'inti'.*init"),
        ("[kmeans,", "[{name: soft_kmeans, params: {beta: 1}},", "'soft_kmeans' is listed twice"),
        ("sklearn.mixture.", "mine.py:", "no file .*mine.py"),
        ("sklearn.", "sklaern.", "sklaern.*not installed"),
        ("[3, 5, 8]", "[3, 0]", r"k \(entry 2\): .*greater than or equal to 1, not 0"),
        ("[3, 5, 8]", "[3, 2.5]", r"k \(entry 2\): .*integer"),
        ("[3, 5, 8]", "[3, 3]", "k: 3 is listed twice"),
        ("[3, 5, 8]", "8..3", "k: the range"),
        ("[3, 5, 8]", "", "k is missing"),
        ("pca-2", "pca2", "reduction .*'pca2'.*pca-N"),
        ("0.25", "0,25", "corruption .*less than or equal to 1, not 25"),
        ("0.25", "25%", "corruption .*'25%'"),
        ("kind: column", "kind: colum", "predictor .*Did you mean column"),
        ("name: last_year", "column: last_year", "predictor .*'column'.*kind, name"),
        ("{kind: column, name: last_year}", "", "corruption needs hints: set predictor"),
        ("dataset: customers", "dataset: customer", "dataset: .*Did you mean customers"),
        ("dataset: customers", "dataset: iris", "predictor: iris is no table"),
        ("café.csv", "cafe.csv", "customers.path .*no file .*cafe.csv"),
        ("standard", "standardise", "scale: it should be 'none', 'standard'"),
        ("scale: standard", "unit_rows: true", "unit_rows does not apply"),
        ("scale: standard", "builtin: iris", "exactly one of path, source and builtin"),
        ("  segments:", "  my/segments:", "can't be a name"),
        ("  segments:", "  fit:", "itself uses the name fit"),
        ("  segments:", "  demo:", "both a study and a group"),
        ("[kmeans,", "[{name: nguyen, grid: {}},", "grid is empty"),
        ("[kmeans,", "[{name: nguyen, grid: {alpha: []}},", r"grid.alpha: .*at least 1"),
        ("[kmeans,", "[{name: nguyen, grid: {alfa: [0.1]}},", "grid: nguyen has no setting 'alfa'"),
        ("[kmeans,", "[{name: nguyen, grid: {alpha: [0.1, 0.9]}},", "grid: alpha of nguyen"),
        ("repeats: 10", "rank_by: purity", "rank_by: there is no measure 'purity'"),
        ("repeats: 10", "metrics: {name: cost, function: math.sqrt}", "column cost already"),
        ("kind: column, name: last_year", "kind: truth, labelled: 2.5", "labelled: .*share"),
        ("truth: segment", "truth: gone.csv", "no file .*gone.csv"),
        ("repeats: 10", "k: 4", "line 11 sets k a second time"),
        ("    repeats", "\trepeats", "line 11 .*not tabs"),
        ("dataset: ", "dataset:\N{NO-BREAK SPACE}", "Line 5 has a no-break space"),
        ("[3, 5, 8]", "[3, 5, 8", "line 8 is not valid YAML"),
    ],
)
def test_a_wrong_setting_is_named(load, right, wrong, message):
    assert right in CLEAN
    with pytest.raises(InputError, match=message):
        load(CLEAN.replace(right, wrong))
