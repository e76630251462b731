"""The cells that failed, and why."""

from collections.abc import Iterator

import pandas as pd

from kmeanslab.report.document import Section, Table
from kmeanslab.report.study import Study
from kmeanslab.study.outputs import failure_lines


def failures(study: Study) -> Iterator[Section]:
    if failed := study.manifest.get("failures"):
        caption = (
            "The rest of this page is made without these cells, and the next run tries them again. "
            "Their tracebacks are in the logs of the rule `fit`."
        )
        table = Table("failures", "Failed cells", caption, pd.DataFrame(failed))
        yield Section("Failures", [table], failure_lines(failed))
