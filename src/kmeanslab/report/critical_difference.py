"""The critical-difference diagram: mean ranks on one axis, and bars over those too near to part."""

from math import ceil

from matplotlib.figure import Figure as Drawing

from kmeanslab.report import style
from kmeanslab.report.palette import INK, MUTED
from kmeanslab.study.friedman import Comparison

# In inches. The width is that of a plain article's text, so that the figure need not shrink.
WIDTH, LINE, BAR, LETTER, HEAD = 4.8, 0.17, 0.08, 0.063, 0.62
LONGEST_NAME = 22


def draw(comparison: Comparison, narrow: bool = False) -> Drawing:
    """The better half is named on the left and the rest on the right; on a phone, all left."""
    ranks, cliques, k = comparison.ranks, comparison.cliques(), len(comparison.ranks)
    texts = [f"{style.short(name, LONGEST_NAME)} ({rank:.2f})" for name, rank in ranks.items()]
    on_left = k if narrow else ceil(k / 2)
    left, right = (
        0.2 + LETTER * max(map(len, side), default=0) for side in (texts[:on_left], texts[on_left:])
    )
    width = style.NARROW if narrow else max(WIDTH, left + right + 2.3)
    first_line = 0.2 + BAR * len(cliques)
    height = HEAD + first_line + LINE * (on_left - 0.2)
    figure = Drawing(figsize=(width, height), dpi=style.DPI)
    ax = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(height - HEAD, -HEAD))
    ax.set_axis_off()
    # A critical difference may be longer than the axis of ranks.
    unit = (width - left - right) / max(k - 1, comparison.critical_difference)

    def x(rank: float) -> float:
        return left + (rank - 1) * unit

    ax.plot([x(1), x(k)], [0, 0], color=INK, lw=0.7)
    ax.vlines([x(rank) for rank in range(1, k + 1)], -0.05, 0, INK, lw=0.7)
    for rank in range(1, k + 1, ceil(0.2 / unit)):
        ax.text(x(rank), -0.07, str(rank), ha="center", va="bottom", size=7)
    ax.plot([x(1), x(1 + comparison.critical_difference)], [-0.34] * 2, "|-", color=INK, lw=0.7)
    ax.text(x(1), -0.4, f"CD = {comparison.critical_difference:.2f}", va="bottom")
    for place, (rank, text) in enumerate(zip(ranks, texts, strict=True)):
        is_left = place < on_left
        y = first_line + LINE * (place if is_left else k - 1 - place)
        end, space = (x(1) - 0.08, -0.04) if is_left else (x(k) + 0.08, 0.04)
        ax.plot([x(rank), x(rank), end], [0, y, y], color=MUTED, lw=0.7)
        ax.text(end + space, y, text, ha="right" if is_left else "left", va="center")
    for place, names in enumerate(cliques):
        ends = x(ranks[names[0]]) - 0.02, x(ranks[names[-1]]) + 0.02
        ax.plot(ends, [0.11 + BAR * place] * 2, color=INK, lw=2.4, solid_capstyle="round")
    return figure
