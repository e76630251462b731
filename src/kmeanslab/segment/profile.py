"""What each segment is like, in the file's own units."""

from dataclasses import dataclass, field

import numpy as np
from numpy import ndarray

from kmeanslab.cluster.assign import label_means
from kmeanslab.io.dataset import Dataset, Feature
from kmeanslab.io.features import read_others
from kmeanslab.io.settings import ReadSettings
from kmeanslab.reduce.scaling import mean_and_deviation
from kmeanslab.reduce.taming import sample_rows
from kmeanslab.segment.analysis import Analysis
from kmeanslab.segment.rules import Rule, find_rules
from kmeanslab.segment.terms import Term, column_variances, telling_terms
from kmeanslab.segment.wording import percent, title_of, value_of

NOTABLE = 0.4  # standard deviations from the overall mean
MOST_SEGMENTS = 30  # that get a rule and typical members
MOST_TOPICS = 200  # clusters of sparse rows that get typical members
MOST_COLUMNS = 30
MOST_ROWS = 200_000  # from which medians and rules are taken
_TYPICAL = 3
_LEVELS_SHOWN = 4


@dataclass
class Measure:
    """One figure for each segment: a column's median, or the share of one of its levels."""

    feature: Feature
    level: str | None
    values: ndarray
    overall: float
    contrasts: ndarray  # the segments' means, in standard deviations from the overall mean
    is_last: bool = False  # whether its column is the table's last

    @property
    def label(self) -> str:
        return self.feature.name if self.level is None else f"{self.feature.name} = {self.level}"

    def show(self, value: float) -> str:
        return value_of(self.feature, value) if self.level is None else percent(value)

    def trait(self, segment: int) -> str:
        is_high = self.contrasts[segment] > 0
        if self.level is not None:
            share = self.values[segment]
            more = "always" if share == 1 else "mostly" if share > 0.5 else "often"
            less = "never" if share == 0 else "seldom" if share < 0.25 else "less often"
            return f"{self.feature.name} {more if is_high else less} {self.level}"
        low, high = ("early", "late") if self.feature.kind == "date" else ("low", "high")
        degree = "" if abs(self.contrasts[segment]) >= NOTABLE else "slightly "
        return f"{degree}{high if is_high else low} {title_of(self.feature)}"


@dataclass
class Profile:
    sizes: ndarray
    shares: ndarray  # of the rows' weight
    shown: list[int]  # the largest segments, in their order
    centres: ndarray  # segments × features, in the file's units; a category's commonest level
    measures: list[Measure]  # of the features that differ most between segments, those first
    others: list[Measure]  # of the columns that were not clustered
    rules: dict[int, Rule]
    typical: dict[int, list[int]]  # the rows nearest each centre
    rows: int  # from which the measures and rules were taken
    influence: ndarray  # each feature's share of the squared distances between rows
    separation: ndarray  # the share of each feature's variance that lies between segments
    explained: float  # the same share, over all features
    terms: list[list[Term]] = field(default_factory=list)  # each segment's, for sparse rows

    def traits(self, segment: int) -> list[Measure]:
        """Up to three features in which a segment stands out, the strongest first."""
        strong = self._strongest(self.measures, segment, NOTABLE)
        return strong or self._strongest(self.measures, segment, NOTABLE / 2)

    def outcomes(self, segment: int) -> list[Measure]:
        """The same for other columns, and the rate of the last, which is often an outcome."""
        found = self._strongest(self.others, segment, NOTABLE / 2)
        rates = [m for m in self.others if m.is_last and all(m is not other for other in found)]
        return found + rates * (len(rates) == 1 and rates[0].feature.kind != "category")

    @staticmethod
    def _strongest(measures: list[Measure], segment: int, least: float) -> list[Measure]:

        def strength(measure: Measure) -> float:  # what a segment is says more than what it is not
            contrast = measure.contrasts[segment]
            return abs(contrast) / (1.5 if measure.level is not None and contrast < 0 else 1)

        found: dict[str, Measure] = {}
        for measure in sorted(measures, key=strength)[::-1]:
            is_notable = abs(measure.contrasts[segment]) >= least
            if is_notable and measure.values[segment] != measure.overall:
                found.setdefault(measure.feature.name, measure)
        return list(found.values())[:3]

    def description(self, segment: int) -> str:
        if self.terms:
            names = [term.name for term in self.terms[segment][:5]]
            return ", ".join(names) or "nothing stands out"
        traits = [measure.trait(segment) for measure in self.traits(segment)]
        return ", ".join(traits) or "near the middle in every column"


def profile(dataset: Dataset, analysis: Analysis, settings: ReadSettings) -> Profile:
    labels, k = analysis.fit.labels, len(analysis.names)
    mass = np.bincount(labels, dataset.weights, k)
    sizes = analysis.model.sizes
    shown = _largest(mass, sizes, MOST_SEGMENTS)
    if dataset.is_sparse:
        return _sparse_profile(dataset, analysis, settings, mass, shown)

    rows = sample_rows(len(labels), min(MOST_ROWS, 100 * MOST_ROWS // analysis.Z.shape[1]))
    Z, own = analysis.Z[rows], labels[rows]
    weights = np.ones(len(own)) if dataset.weights is None else dataset.weights[rows]
    fitted = own
    if analysis.weights is not None and (has_say := analysis.weights[rows] > 0).any():
        Z, fitted = Z[has_say], own[has_say]  # a far row would swamp the variances
    mean, deviation = mean_and_deviation(Z)
    means, counts = label_means(Z, fitted, k)
    contrasts = np.nan_to_num((means - mean) / np.where(deviation > 0, deviation, np.inf))
    owners, count = analysis.model.encoding.owners, len(dataset.features)
    variance = np.bincount(owners, deviation**2, count)
    between = np.bincount(owners, deviation**2 * (counts @ contrasts**2) / len(Z), count)
    separation = between / np.where(variance > 0, variance, np.inf)

    names = dataset.feature_names
    chosen = sorted(range(count), key=lambda i: (-separation[i].round(9), names[i]))[:MOST_COLUMNS]
    columns = np.ascontiguousarray(dataset.X[rows][:, chosen].T, np.float64)
    features, groups = [dataset.features[i] for i in chosen], Groups(own, weights, k)
    measures = []
    for i, feature, values in zip(chosen, features, columns, strict=True):
        measures += groups.measure(feature, values, contrasts[:, np.argmax(owners == i)])
    return Profile(
        sizes,
        mass / mass.sum(),
        shown,
        _centres(dataset, analysis),
        measures,
        measure_others(dataset, settings, groups, rows),
        find_rules(columns, features, own, weights, shown) if len(shown) > 1 else {},
        {segment: _nearest_rows(analysis, segment) for segment in shown},
        len(own),
        variance / (variance.sum() or 1),
        separation,
        float(between.sum() / (variance.sum() or 1)),
    )


def _largest(mass: ndarray, sizes: ndarray, most: int) -> list[int]:
    return [int(s) for s in np.sort(np.argsort(-mass, kind="stable")[:most]) if sizes[s]]


def _sparse_profile(
    dataset: Dataset, analysis: Analysis, settings: ReadSettings, mass: ndarray, shown: list[int]
) -> Profile:
    """Medians would all be 0, so telling columns take the place of measures and rules."""
    fit, model, k = analysis.fit, analysis.model, len(analysis.names)
    variance, between = column_variances(analysis.Z, fit.labels, k, analysis.weights)
    rows = sample_rows(dataset.rows, MOST_ROWS)
    own = fit.labels[rows]
    weights = np.ones(len(own)) if dataset.weights is None else dataset.weights[rows]
    return Profile(
        model.sizes,
        mass / mass.sum(),
        shown,
        model.encoding.scaling.restore(fit.centres),
        [],
        measure_others(dataset, settings, Groups(own, weights, k), rows),
        {},
        {s: _nearest_rows(analysis, s) for s in _largest(mass, model.sizes, MOST_TOPICS)},
        len(own),
        variance / (variance.sum() or 1),
        between / np.where(variance > 0, variance, np.inf),
        float(between.sum() / (variance.sum() or 1)),
        telling_terms(analysis.Z, fit.labels, k, analysis.weights, dataset.feature_names),
    )


class Groups:
    """Rows by segment, for taking weighted medians and shares."""

    def __init__(self, labels: ndarray, weights: ndarray, k: int) -> None:
        self.labels, self.weights, self.k = labels, weights, k
        ends = np.cumsum(np.bincount(labels, minlength=k))[:-1]
        self.members = np.split(np.argsort(labels, kind="stable"), ends)

    def measure(
        self, feature: Feature, values: ndarray, contrasts: ndarray | None = None
    ) -> list[Measure]:
        """A column's median, or its levels' shares. Gaps don't count."""
        known = values >= 0 if feature.kind == "category" else ~np.isnan(values)
        weights = self.weights * known
        if not weights.any():
            return []
        if feature.kind == "category":
            levels = dict(enumerate(feature.levels[: 3 * _LEVELS_SHOWN]))
        elif feature.kind == "yes_no" or ((values == 0) | (values == 1) | ~known).all():
            levels = {1: "yes" if feature.kind == "yes_no" else "1"}
        else:
            medians = np.array([_median(values[rows], weights[rows]) for rows in self.members])
            if contrasts is None:
                contrasts = self._means(np.where(known, values, 0), weights)[2]
            return [Measure(feature, None, medians, _median(values, weights), contrasts)]
        if len(levels) == 2:  # one share tells the other
            yes = [code for code, level in levels.items() if level.lower() in ("yes", "true", "y")]
            levels = {yes[0]: levels[yes[0]]} if yes else levels
        found = [
            Measure(feature, level, *self._means(values == code, weights))
            for code, level in levels.items()
        ]
        return sorted(found, key=lambda measure: -np.abs(measure.contrasts).max())[:_LEVELS_SHOWN]

    def _means(self, values: ndarray, weights: ndarray) -> tuple[ndarray, float, ndarray]:
        mass = np.bincount(self.labels, weights, self.k)
        means = np.bincount(self.labels, weights * values, self.k) / np.where(mass, mass, np.nan)
        mean = float(np.average(values, weights=weights))
        deviation = np.average((values - mean) ** 2, weights=weights) ** 0.5
        return means, mean, np.nan_to_num((means - mean) / (deviation or np.inf))


def _median(values: ndarray, weights: ndarray) -> float:
    """As if each row were repeated by its weight."""
    values, weights = values[weights > 0], weights[weights > 0]
    if not len(values) or weights.min() == weights.max():
        return float(np.median(values)) if len(values) else np.nan
    order = np.argsort(values)
    totals = np.cumsum(weights[order])
    middle = (
        np.searchsorted(totals, totals[-1] / 2),
        np.searchsorted(totals, totals[-1] / 2, "right"),
    )
    return float(values[order[list(middle)]].mean())


def measure_others(
    dataset: Dataset, settings: ReadSettings, groups: Groups, rows: ndarray | slice
) -> list[Measure]:
    """The columns that were not clustered, those that differ most between the segments first."""
    if (table := dataset.table) is None:
        return []
    taken = {table.position_of(feature.name) for feature in dataset.features}
    roles = (settings.id, settings.weights, *settings.hints)
    taken |= {table.find(name, "id") for name in roles if name is not None}
    names = [name for position, name in enumerate(table.names) if position not in taken]
    kept = slice(None) if dataset.kept is None else dataset.kept
    columns = [
        groups.measure(feature, values[kept][rows])
        for feature, values in read_others(table, settings, names[: 4 * MOST_COLUMNS]).values()
    ]
    for measure in (measure for found in columns for measure in found):
        measure.is_last = measure.feature.name == table.names[-1]
    mass = np.bincount(groups.labels, groups.weights, groups.k)
    columns.sort(key=lambda found: -max((mass @ m.contrasts**2 for m in found), default=0))
    return [measure for found in columns[:MOST_COLUMNS] for measure in found]


def _centres(dataset: Dataset, analysis: Analysis) -> ndarray:
    """The fit's own centres where the scaling can be undone on them, else the rows' means."""
    encoding, fit = analysis.model.encoding, analysis.fit
    k, numbers = len(fit.centres), encoding.numbers
    is_restorable = encoding.metric != "cosine" or encoding.method == "none"
    if encoding.only_scales and encoding.scaling.is_linear and is_restorable:
        return encoding.scaling.restore(fit.centres)[:, np.argsort(numbers)]
    centres = np.zeros((k, len(dataset.features)))
    weights = np.ones(len(fit.labels)) if analysis.weights is None else analysis.weights
    for rows in encoding.blocks(dataset.X):
        if weights[rows].any():
            block = np.ascontiguousarray(dataset.X[rows], np.float64)
            means, mass = label_means(block, fit.labels[rows], k, weights[rows])
            centres += np.nan_to_num(means) * mass[:, None]
    mass = np.bincount(fit.labels, weights, k)
    centres /= np.where(mass > 0, mass, np.nan)[:, None]
    for place in encoding.categories:
        width = len(dataset.features[place].levels) + 1
        pairs = fit.labels * np.int64(width) + dataset.X[:, place].astype(np.int64) + 1
        counts = np.bincount(pairs, weights, k * width).reshape(k, width)
        counts[:, 0] = 0  # gaps, which win only where there is nothing else
        centres[:, place] = counts.argmax(axis=1) - 1
    return centres


def _nearest_rows(analysis: Analysis, segment: int) -> list[int]:
    rows = np.flatnonzero(analysis.fit.labels == segment)
    distances = analysis.placed.distances[rows]
    near = distances <= np.partition(distances, last := min(_TYPICAL, len(rows)) - 1)[last]
    return rows[near][np.argsort(distances[near], kind="stable")[:_TYPICAL]].tolist()
