"""A drawn figure, rearranged for a phone: its panels under each other, each with all its names."""

from math import ceil

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from kmeanslab.report import style

EDGE, LINE = 0.06, 0.17  # inches
RIGHT = 0.22  # for the half of a tick's label that overhangs the panel
LONGEST_TITLE = 40


def stack(figure: Figure) -> None:
    """Rearrange a figure that has been laid out. Placing panels by hand spares a second layout."""
    axes = [ax for ax in figure.axes if ax.axison]
    heights = [max(ax.bbox.height / figure.dpi, 1.3) for ax in axes]
    _name_each(figure, axes)
    left = EDGE + max(ax.bbox.x0 - _left_end(ax) for ax in axes) / figure.dpi
    tops = [EDGE + LINE * len(ax.get_title("left").splitlines()) for ax in axes]
    bottoms = [
        EDGE + LINE * (bool(len(ax.get_xticks())) + 1.3 * bool(ax.get_xlabel())) for ax in axes
    ]
    total = sum(heights) + sum(tops) + sum(bottoms) + _move_legend(figure)
    figure.set_size_inches(style.NARROW, total)
    level, width = total, style.NARROW - left - RIGHT
    for ax, top, height, bottom in zip(axes, tops, heights, bottoms, strict=True):
        level -= top + height
        ax.set_position((left / style.NARROW, level / total, width / style.NARROW, height / total))
        level -= bottom


def _name_each(figure: Figure, axes: list[Axes]) -> None:
    """Give each panel the title, axis names and tick labels that it shared with its neighbours."""
    shared = figure.get_supylabel()
    for text in figure.texts:
        text.set_visible(False)
    places = [ax.get_subplotspec() for ax in axes]
    rows = [place.rowspan.start if place else 0 for place in places]
    columns = [place.colspan.start if place else 0 for place in places]
    names = [(ax.get_title("left"), ax.get_xlabel(), ax.get_ylabel()) for ax in axes]
    for ax, row, column, (title, x, y) in zip(axes, rows, columns, names, strict=True):
        down = [name for name, other in zip(names, columns, strict=True) if other == column]
        beside = [name for name, other in zip(names, rows, strict=True) if other == row]
        title = (title or down[0][0]).replace("\n", ", ")
        ax.set_title(title.replace(", ", "\n", len(title) > LONGEST_TITLE))
        if len(ax.get_xticks()):
            ax.set_xlabel(x or down[-1][1] or next((name[1] for name in names if name[1]), ""))
        ax.set_ylabel(y or beside[0][2] or shared)
        ax.tick_params(labelleft=True, labelbottom=True)


def _left_end(ax: Axes) -> float:
    box = ax.yaxis.get_tightbbox()
    return min(box.x0, ax.bbox.x0) if box else ax.bbox.x0


def _move_legend(figure: Figure) -> float:
    """Put the legend under the panels, in columns that fit, and return its height in inches."""
    legends = [*figure.legends, *filter(None, (ax.get_legend() for ax in figure.axes))]
    if not legends:
        return 0
    handles = list(filter(None, legends[0].legend_handles))
    names = [text.get_text() for text in legends[0].texts]
    legends[0].remove()
    across = style.legend_columns(style.NARROW, names)
    figure.legend(handles, names, loc="lower center", ncols=across)
    return 0.15 + LINE * ceil(len(names) / across)
