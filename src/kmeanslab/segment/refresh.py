"""What has changed since an earlier result: who moved, joined and left, and the centres."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from kmeanslab.io.dataset import Dataset
from kmeanslab.io.label_files import Earlier
from kmeanslab.segment.analysis import Analysis
from kmeanslab.segment.profile import Groups, Measure, Profile


@dataclass
class Refresh:
    changes: pa.Table  # id, change, before, after; rows that stayed are not in it
    totals: dict[str, int]  # stayed, moved, joined and left
    #: By a segment's name, also one that is gone: its rows before, their moves, and its rows now.
    flows: dict[str, dict[str, int]]
    #: Each figure as it is now, and as it was for each segment.
    shifts: list[tuple[Measure, np.ndarray]]


def refresh(earlier: Earlier, dataset: Dataset, analysis: Analysis, profile: Profile) -> Refresh:
    known = sorted({str(label) for label in earlier.labels.tolist() if label is not None})
    names = list(dict.fromkeys([*analysis.names, *known]))
    code_of = {name: code for code, name in enumerate(names)}
    old = np.array(
        [code_of.get(str(x), -1) if x is not None else -1 for x in earlier.labels.tolist()]
    )
    kept = slice(None) if dataset.kept is None else dataset.kept
    places, now = earlier.places[kept], analysis.fit.labels
    before = np.append(old, -1)[places]
    is_gone = old >= 0
    is_gone[places[places >= 0]] = False
    stayed, joined = before == now, before < 0
    moved = ~(stayed | joined)

    parts = {
        "before": old[old >= 0],
        "stayed": now[stayed],
        "moved_in": now[moved],
        "moved_out": before[moved],
        "joined": now[joined],
        "left": old[is_gone],
        "now": now,
    }
    counts = {key: np.bincount(codes, minlength=len(names)) for key, codes in parts.items()}
    flows = {name: {key: int(c[i]) for key, c in counts.items()} for i, name in enumerate(names)}
    masks = {"moved": moved, "joined": joined, "left": is_gone}
    totals = {change: int(mask.sum()) for change, mask in masks.items()}
    texts, ids = np.array([*names, None], object), earlier.own_ids[kept]
    columns = {
        "id": np.r_[ids[moved], ids[joined], earlier.ids[is_gone]],
        "change": np.repeat(list(totals), list(totals.values())),
        "before": texts[np.r_[before[moved], before[joined], old[is_gone]]],
        "after": texts[np.r_[now[moved], now[joined], np.full(totals["left"], -1)]],
    }
    changes = pa.table({name: pa.array(cells, pa.string()) for name, cells in columns.items()})

    groups = Groups(np.maximum(old, 0), (old >= 0).astype(float), len(names))
    shifts = []
    for measure in profile.measures:
        if (values := earlier.values.get(measure.feature.name)) is not None:
            found = groups.measure(measure.feature, values)
            shifts += [(measure, then.values) for then in found if then.level == measure.level]
    return Refresh(changes, {"stayed": int(stayed.sum()), **totals}, flows, shifts)
