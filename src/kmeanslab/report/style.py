"""The look of every figure, and the panels, axes and legends that they share."""

from collections.abc import Mapping, Sequence
from math import ceil
from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator
from numpy.typing import ArrayLike

from kmeanslab.report.columns import duration, typeset
from kmeanslab.report.palette import INK, MUTED, RULE, Look

WIDTH = 7.2  # inches: the two columns of a journal's page
NARROW = 3.5  # inches: on a phone, text of 7 points then has about 10 pixels
DPI = 300
RC: dict[Any, Any] = {
    "font.size": 8,
    "text.color": INK,
    "text.parse_math": False,  # a name with dollar signs stays text
    "axes.titlesize": 8,
    "axes.titlelocation": "left",
    "axes.titleweight": "bold",
    "axes.titley": 1.0,  # a fixed place spares Matplotlib a search for one in every draw
    "axes.labelcolor": INK,
    "axes.edgecolor": MUTED,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.grid": True,
    "grid.color": RULE,
    "grid.linewidth": 0.4,
    "lines.linewidth": 1.1,
    "lines.markersize": 4,
    "lines.markeredgewidth": 0.8,
    "legend.frameon": False,
    "legend.fontsize": 7.5,
    "figure.labelsize": 8,
    "figure.constrained_layout.h_pad": 0.06,
    "figure.constrained_layout.w_pad": 0.06,
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
    **{f"{axis}tick.labelsize": 7 for axis in "xy"},
    **{f"{axis}tick.color": MUTED for axis in "xy"},
    **{f"{axis}tick.major.size": 2.5 for axis in "xy"},
    **{f"{axis}tick.major.width": 0.6 for axis in "xy"},
}
FITS_A_PANEL = 9  # lines of a legend
TITLE_ROOM = 76  # bold characters across the figure
LINEAR_UP_TO = 0.001  # an excess axis is linear below this, and logarithmic above

type Which = Literal["x", "y"]


def panels(
    count: int, across: int = 3, height: float = 2.1, extra: float = 0.0, **shared: Any
) -> tuple[Figure, list[Axes]]:
    """A figure of `count` panels in rows, each `height` inches tall, and `extra` more overall."""
    across = min(across, count)
    down = ceil(count / across)
    width = WIDTH if across > 1 else 0.7 * WIDTH
    figure = Figure(figsize=(width, down * height + extra), dpi=DPI, layout="constrained")
    axes = list(figure.subplots(down, across, squeeze=False, **shared).flat)
    for spare in axes[count:]:
        spare.set_axis_off()
    for ax in axes[:count]:
        for axis in (ax.xaxis, ax.yaxis):
            axis.set_major_locator(MaxNLocator(4, steps=[1, 2, 2.5, 5, 10]))
            axis.set_major_formatter(FuncFormatter(_plain))
    return figure, axes[:count]


def columns_for(count: int) -> int:
    """How many panels to set in a row, so that the last row is not nearly empty."""
    return {4: 2, 7: 4, 8: 4}.get(count, 3)


def stroke(look: Look, line: bool = True) -> dict[str, Any]:
    """Line settings. Markers are hollow, so that algorithms that tie all stay visible."""
    dashes = look.dashes if line else "none"
    return {"color": look.colour, "marker": look.marker, "ls": dashes, "mfc": "none"}


def legend(figure: Figure, looks: Mapping[str, Look], lines: bool = True) -> None:
    """One legend where it covers nothing: in a spare panel, or else under them all."""
    names = [short(name) for name in looks]
    handles = [Line2D([], [], **stroke(look, lines)) for look in looks.values()]
    spare = [ax for ax in figure.axes if not ax.axison]
    if spare and len(names) <= FITS_A_PANEL and max(map(len, names)) <= 2 * FITS_A_PANEL:
        spare[-1].legend(handles, names, loc="center", labelspacing=0.3).set_in_layout(False)
        return
    down = ceil(len(names) / legend_columns(figure.get_figwidth(), names))
    figure.set_figheight(figure.get_figheight() + 0.1 + 0.17 * down)
    figure.legend(handles, names, loc="outside lower center", ncols=ceil(len(names) / down))


def legend_columns(inches: float, names: Sequence[str]) -> int:
    return max(1, int(inches / (0.6 + 0.062 * max(map(len, names)))))


def label(figure: Figure, axes: Sequence[Axes], x: str, y: str) -> None:
    """Name the axes once: x under each column of panels, and y beside them all."""
    across = _across(axes[0])
    for ax in axes[-across:]:
        ax.set_xlabel(x)
        ax.tick_params(labelbottom=True)
    if len(axes) > across and y:
        figure.supylabel(y)
    else:
        axes[0].set_ylabel(y)


def title(ax: Axes, text: str) -> None:
    """A title of parts between commas, which go on lines of their own where the panel is narrow."""
    room = TITLE_ROOM // _across(ax)
    parts = [short(part, room) for part in text.split(", ", 1)]
    ax.set_title(("\n" if len(text) > room or _across(ax) > 3 else ", ").join(parts))


def short(name: object, limit: int = 32) -> str:
    """Text cut in the middle, so that a long name cannot squeeze the panels."""
    text = " ".join(str(name).split())
    return text if len(text) <= limit else f"{text[: limit // 2]}…{text[1 - limit // 2 :]}"


def percent_axis(ax: Axes, which: Which) -> None:
    _axis(ax, which).set_major_formatter(FuncFormatter(lambda value, _: f"{_plain(100 * value)}%"))


def at_least(ax: Axes, which: Which, low: float, high: float) -> None:
    """Widen an axis to hold this range, so that differences of no weight don't fill the panel."""
    ax.update_datalim([(low, low), (high, high)], updatex=which == "x", updatey=which == "y")
    ax.autoscale(axis=which)


def log_axis(ax: Axes, which: Which) -> None:
    """Call it after plotting. It is logarithmic only where the values span a decade."""
    axis = _axis(ax, which)
    sharing = [
        _axis(other, which) for other in getattr(ax, f"get_shared_{which}_axes")().get_siblings(ax)
    ]
    low = min(each.get_minpos() for each in sharing)  # an interval may end at 0
    high = max(each.get_data_interval()[1] for each in sharing)
    if high > 10 * low:
        ax.set(**{f"{which}scale": "log"})
        narrow = which == "x" and _across(ax) > 2
        has_two_decades = np.floor(np.log10(high)) > np.ceil(np.log10(low))
        steps = (1,) if has_two_decades and high >= (25 if narrow else 100) * low else (1, 3)
        axis.set_major_locator(LogLocator(subs=steps, numticks=4 if narrow else 6))
        axis.set_minor_locator(NullLocator())
        axis.set_major_formatter(FuncFormatter(_plain))


def time_axis(ax: Axes, seconds: ArrayLike) -> None:
    """A logarithmic x axis around these times, of at least a decade."""
    seconds = np.asarray(seconds, float)
    low, high = float(np.min(seconds)) / 3.2, float(np.max(seconds)) * 3.2
    decades = np.arange(np.ceil(np.log10(low)), np.log10(high))
    ticks = 10.0 ** decades[:: ceil(len(decades) / (12 // _across(ax)))]
    ax.set(xscale="log", xlim=(low, high))
    ax.set_xticks(ticks, [duration(tick) for tick in ticks])
    ax.xaxis.set_minor_locator(NullLocator())


def excess_axis(ax: Axes, which: Which) -> None:
    """Call it after plotting cost / best known − 1, which runs from exactly 0 over many decades."""
    axis = _axis(ax, which)
    top = max(axis.get_data_interval()[1], 10 * LINEAR_UP_TO)
    getattr(ax, f"set_{which}scale")("symlog", linthresh=LINEAR_UP_TO, linscale=0.6)
    decades = 10.0 ** np.arange(np.log10(LINEAR_UP_TO), np.log10(1.6 * top))
    crowded = len(decades) > (4 if which == "x" else 7)
    axis.set_ticks([0, *(decades[1::2] if crowded else decades)])
    axis.set_minor_locator(NullLocator())
    percent_axis(ax, which)
    ax.set(**{f"{which}lim": (-0.3 * LINEAR_UP_TO, 1.6 * top)})


def shared_excess_axis(axes: Sequence[Axes], which: Which = "y") -> None:
    excess_axis(max(axes, key=lambda ax: getattr(ax.dataLim, f"{which}max")), which)


def whole_axis(ax: Axes, which: Which, values: Sequence[int]) -> None:
    distinct = sorted(set(values))
    _axis(ax, which).set_ticks(distinct[:: ceil(len(distinct) / 9)])


def bare(ax: Axes) -> None:
    """No ticks or grid, for pictures and for coordinates whose values don't matter."""
    ax.set(xticks=[], yticks=[])
    ax.spines[:].set(visible=True, color=RULE)


def _across(ax: Axes) -> int:
    return ax.get_gridspec().ncols  # type: ignore[union-attr]


def _axis(ax: Axes, which: Which) -> Any:
    return ax.xaxis if which == "x" else ax.yaxis


def _plain(value: float, _: object = None) -> str:
    return typeset(f"{value:z,.6g}" if abs(value) < 1e6 else f"{value:.4g}")
