"""What a user asks of a segmentation, and the combinations that can't work."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from kmeanslab.cluster.registry import ALGORITHMS, check_params
from kmeanslab.errors import InputError
from kmeanslab.io.dataset import Dataset
from kmeanslab.segment.methods import HINT_METHODS


@dataclass(frozen=True)
class Request:
    ks: Sequence[int] = ()  # empty: the hints' number of classes, or else a choice from 2 to 10
    scale: str = "auto"
    pca: int | None = None
    method: str | None = None  # with hints; None is guided, or auto for fewer clusters than classes
    soft: bool = False
    beta: float | None = None
    seed: int = 0
    metric: str | None = None  # None is cosine for text, and else euclidean
    min_size: float | None = None  # a number of rows, or a share of them
    max_size: float | None = None
    quick: bool = False

    @property
    def is_cosine(self) -> bool:
        return self.metric == "cosine"

    @property
    def sizes(self) -> dict[str, float]:
        """The limits that are set, as settings of `kmeans`."""
        given = {"min_size": self.min_size, "max_size": self.max_size}
        return {name: size for name, size in given.items() if size is not None}

    def settled_for(self, dataset: Dataset) -> Request:
        """With its metric filled in. It refuses what this data set can't be given."""
        is_text = dataset.documents is not None
        if is_text and self.metric == "euclidean":
            raise InputError("`text` is compared by cosine, so `metric` can't be euclidean.")
        if is_text and self.scale not in ("auto", "none"):
            raise InputError(
                "`scale` would undo the weights that TF-IDF gives the words of `text`."
            )
        metric = self.metric or ("cosine" if is_text else "euclidean")
        check_params("kmeans", {"metric": metric, **self.sizes})
        for name in self.sizes:
            if dataset.hints or self.soft:
                other = "`hints`" if dataset.hints else "`soft`"
                raise InputError(f"`{name}` can't be combined with {other}. Leave one out.")
        if self.quick and dataset.hints:
            raise InputError("`quick` can't be combined with `hints`. Leave one out.")
        return replace(self, metric=metric)

    def check_method(self, method: str, is_sparse: bool) -> None:
        def can(name: str) -> bool:
            algorithm = ALGORITHMS[name]
            has_metric = "metric" in algorithm.settings
            return (algorithm.sparse or not is_sparse) and (has_metric or not self.is_cosine)

        if not can(method):
            what = "the cosine metric" if self.is_cosine else "sparse rows, unless `pca` is set"
            able = ", ".join(filter(can, HINT_METHODS))
            raise InputError(f"The `method` {method} can't take {what}. These can: {able}.")
        if self.soft and self.is_cosine and method != "guided":
            raise InputError(
                "Soft k-means has no cosine metric. Under cosine, `soft` needs `hints` and the "
                "`method` guided."
            )
