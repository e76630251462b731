"""Dates as days since 1970, so that they can be clustered."""

import numpy as np
import pyarrow as pa
lazy import pandas as pd

from kmeanslab.errors import InputError
from kmeanslab.io.write import as_text

_DAYS_FIRST = ("%d/%m/%Y", "%d.%m.%Y", "%d-%m-%Y", "%d/%m/%y", "%d.%m.%y")
_MONTHS_FIRST = ("%m/%d/%Y", "%m-%d-%Y", "%m/%d/%y")
_NAMED_MONTHS = ("%d %b %Y", "%d-%b-%Y", "%d-%b-%y", "%b %d %Y", "%b %d, %Y", "%d %B %Y")
_FORMATS = (
    "ISO8601",
    *(
        day + time
        for day in (*_DAYS_FIRST, *_MONTHS_FIRST, *_NAMED_MONTHS, "%B %d, %Y")
        for time in ("", " %H:%M", " %H:%M:%S")
    ),
)
_SAMPLE = 200
_DAY = 86_400


def to_days(
    cells: pa.ChunkedArray, name: str, form: str | None, usual: str | None = None
) -> tuple[np.ndarray, str | None]:
    """The days, NaN where a cell is null or no date, and the format in which text was read.

    `form` is the user's own format. `usual` only settles whether the day or the month is first.
    """
    if pa.types.is_duration(cells.type):
        return cells.to_pandas().dt.total_seconds().to_numpy() / _DAY, None
    if pa.types.is_timestamp(cells.type) or pa.types.is_date(cells.type):
        stamps = cells.cast(pa.timestamp("us", getattr(cells.type, "tz", None)), safe=False)
        return stamps.cast(pa.int64()).to_numpy() / (_DAY * 1e6), None

    def parse(texts: np.ndarray, form: str) -> np.ndarray:
        try:
            stamps = pd.to_datetime(texts, format=form, errors="coerce", utc=True)
        except ValueError as error:
            raise InputError(f"`date_format` is {form!r}: {error}.") from error
        return np.asarray((stamps - pd.Timestamp(0, tz="UTC").as_unit("s")).total_seconds()) / _DAY

    encoded = as_text(cells).dictionary_encode().combine_chunks()
    texts = encoded.dictionary.to_numpy(zero_copy_only=False)
    forms = (
        [form] if form else [f for f in _FORMATS if (~np.isnan(parse(texts[:_SAMPLE], f))).any()]
    )
    readings = {each: parse(texts, each) for each in forms or _FORMATS[:1]}
    fewest = min(np.isnan(days).sum() for days in readings.values())
    best = [each for each, days in readings.items() if np.isnan(days).sum() == fewest]
    chosen = usual if usual in best else best[0]
    for other in best if chosen != usual else ():
        if (differs := np.abs(readings[other] - readings[chosen]) > 0).any():
            raise InputError(
                f"in column {name!r}, {texts[differs.argmax()]!r} could have the day or the month "
                f"first. Set `date_format` to {chosen} or {other}."
            )
    places = encoded.indices.fill_null(len(texts)).to_numpy()
    return np.append(readings[chosen], np.nan)[places], chosen
