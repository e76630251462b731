"""Tables and figures as LaTeX. They need booktabs and graphicx, and compile with any engine."""

import re
import textwrap
import unicodedata
from math import ceil

import numpy as np

from kmeanslab.report.columns import Cell
from kmeanslab.report.tables import Layout

LINES_ON_A_PAGE = 34
WIDEST = 124  # characters across a plain article, once a table has shrunk as far as is legible
HEADING_WIDTH = 12  # characters
LONG_TEXT = 36  # characters, from which a column wraps
SHRINK = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}"
SPECIAL = {
    **{sign: "\\" + sign for sign in "&%$#_{}"},
    # Braced, or the \\ that ends the row above would take them as its argument.
    **{sign: "{" + sign + "}" for sign in "[]*"},
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}",
    "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", '"': r"\texttt{\char34}",
    "`": r"\texttt{\char18}", "-": "-{}", "−": "$-$", "–": "--", "—": "---", "×": r"$\times$",
    "±": r"$\pm$", "≤": r"$\le$", "≥": r"$\ge$", "∞": r"$\infty$", "µ": r"$\mu$",
}  # fmt: skip
AS_TYPED = "ßæÆœŒøØłŁ£€°²³§‘’“”…"
GREEK = dict(
    zip(
        "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ",
        """alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau
        upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega""".split(),  # noqa: SIM905
        strict=True,
    )
)
COMBINING_MARKS = "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327"
ACCENTS = dict(zip(COMBINING_MARKS, "`'^~=u.\"rHvc", strict=True))


def escape(text: str) -> str:
    return "".join(_escape(sign) for sign in unicodedata.normalize("NFC", text))


def _escape(sign: str) -> str:
    if sign in SPECIAL:
        return SPECIAL[sign]
    if sign.isspace() or not sign.isprintable():
        return " "
    if sign.isascii() or sign in AS_TYPED:
        return sign
    if sign in GREEK:
        return f"$\\{GREEK[sign]}$"
    letter, *marks = list(unicodedata.normalize("NFD", sign))
    if letter.isascii() and letter.isalpha() and len(marks) == 1 and marks[0] in ACCENTS:
        return f"\\{ACCENTS[marks[0]]}{{{letter}}}"
    # pdfLaTeX stops at a sign that it has no font for. Only the Unicode engines define \Umathcode.
    return rf"\ifdefined\Umathcode {sign}\else{{[U+{ord(sign):04X}]}}\fi{{}}"


def latex_table(layout: Layout, caption: str, label: str) -> str:
    """A table in pieces, none wider than the text or taller than a page. One piece floats."""
    pieces = [
        _tabular(layout, columns, rows) for columns in _bands(layout) for rows in _pages(layout)
    ]
    title = _caption(caption, f"tab:{label}") + r"\smallskip"
    if len(pieces) == 1:
        lines = [r"\begin{table}[htbp]", r"\centering", title, *pieces, r"\end{table}"]
    else:
        # LaTeX holds only so many floats, so these pieces stand in the text.
        pieces[0] = rf"\expandafter\def\csname @captype\endcsname{{table}}{title}" "\n" + pieces[0]
        start, end = r"\par\medskip\noindent\begin{minipage}{\linewidth}", r"\end{minipage}\par"
        lines = [line for piece in pieces for line in (start, r"\centering", piece, end)]
    return "\n".join([r"% Needs \usepackage{booktabs,graphicx}", *lines, ""])


def latex_figure(name: str, caption: str, label: str) -> str:
    """A float that finds the figure's PDF in the folder of its own file."""
    include = r"\includegraphics[width=\linewidth,height=0.7\textheight,keepaspectratio]"
    beside = rf"\CurrentFilePath/{name}.pdf"
    return "\n".join(
        [
            r"% Needs \usepackage{graphicx}",
            r"\begin{figure}[htbp]",
            r"\centering\providecommand\CurrentFilePath{.}",
            rf"\IfFileExists{{{beside}}}{{{include}{{{beside}}}}}{{{include}{{{name}.pdf}}}}",
            _caption(caption, f"fig:{label}"),
            r"\end{figure}",
            "",
        ]
    )


def _caption(text: str, label: str) -> str:
    """Long names cannot be hyphenated, so the lines may be loose."""
    plain = re.sub(r"`([\w.+-]+)`", r"\1", text.strip())
    return rf"\sloppy\caption{{{escape(plain)}}}\label{{{label}}}"


def _bands(layout: Layout) -> list[list[int]]:
    """The columns in groups that stay legible at the text's width. Each repeats the rows' names."""
    names, rest = list(range(layout.keys)), range(layout.keys, len(layout.headings))
    widths = [min(width, LONG_TEXT) + 2 for width in layout.widths]
    room = max(WIDEST - sum(widths[: layout.keys]), WIDEST // 3)
    count = min(ceil(sum(widths[layout.keys :]) / room), len(rest))
    return [names + band.tolist() for band in np.array_split(rest, max(count, 1))]


def _pages(layout: Layout) -> list[list[list[Cell]]]:
    pages: list[list[list[Cell]]] = [[]]
    lines = 0
    for row in layout.rows:
        height = max(ceil(len(cell.text) / LONG_TEXT * 1.3) + bool(cell.bounds) for cell in row)
        if pages[-1] and lines + height > LINES_ON_A_PAGE:
            pages.append([])
            lines = 0
        pages[-1].append(row)
        lines += height
    return pages


def _tabular(layout: Layout, columns: list[int], rows: list[list[Cell]]) -> str:
    def line(cells: list[str]) -> str:
        return " & ".join(cells) + r" \\"

    spec = "".join("r" if layout.numeric[index] else "l" for index in columns)
    wraps = [width > LONG_TEXT for width in layout.widths]
    return "\n".join(
        [
            SHRINK + r"{\small\setlength\tabcolsep{4pt}\begin{tabular}{" + spec + "}",
            r"\toprule",
            line([_heading(layout.headings[index], layout.numeric[index]) for index in columns]),
            r"\midrule",
            *(line([_set(row[index], wraps[index]) for index in columns]) for row in rows),
            r"\bottomrule",
            r"\end{tabular}}",
        ]
    )


def _heading(text: str, numeric: bool) -> str:
    lines = textwrap.wrap(text, HEADING_WIDTH, break_long_words=False)
    return _stacked([escape(line) for line in lines], "b", "r" if numeric else "l")


def _set(cell: Cell, wraps: bool) -> str:
    text = rf"\textbf{{{escape(cell.text)}}}" if cell.bold else escape(cell.text)
    if wraps:
        return rf"\parbox[t]{{16em}}{{\raggedright {text}\strut}}"
    bounds = [rf"\scalebox{{0.8}}{{{escape(cell.bounds)}}}"] if cell.bounds else []
    return _stacked([text, *bounds], "t", "r")


def _stacked(lines: list[str], anchor: str, side: str) -> str:
    text = r"\\".join(lines)
    box = rf"\begin{{tabular}}[{anchor}]{{@{{}}{side}@{{}}}}{text}\end{{tabular}}"
    return box if len(lines) > 1 else text
