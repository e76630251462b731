"""Tables as LaTeX. They need booktabs, graphicx and longtable, and compile with any engine."""

import textwrap
import unicodedata

from kmeanslab.report.columns import Cell
from kmeanslab.report.tables import Layout

ROWS_ON_A_PAGE = 18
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
    """A short table floats, and shrinks if it is wider than the text. A long one breaks pages."""

    def line(cells: list[str]) -> str:
        return " & ".join(cells) + r" \\"

    columns = [_alignment(layout, index) for index in range(len(layout.headings))]
    headings = [_heading(*both) for both in zip(layout.headings, layout.numeric, strict=True)]
    title = rf"\caption{{{escape(caption)}}}\label{{tab:{label}}}"
    head = [r"\toprule", line(headings), r"\midrule"]
    body = [*(line([_set(cell) for cell in row]) for row in layout.rows), r"\bottomrule"]
    spec = f"{{{''.join(columns)}}}"
    if len(layout.rows) > ROWS_ON_A_PAGE:
        start = [
            r"{\scriptsize\setlength\tabcolsep{3pt}",
            r"\begin{longtable}" + spec,
            title + r"\\",
        ]
        lines = [*start, *head, r"\endfirsthead", *head, r"\endhead", *body, r"\end{longtable}}"]
    else:
        start = [r"\begin{table}", r"\centering\small", title + r"\smallskip"]
        lines = [
            *start,
            SHRINK + r"{\begin{tabular}" + spec,
            *head,
            *body,
            r"\end{tabular}}",
            r"\end{table}",
        ]
    return "\n".join([r"% Needs \usepackage{booktabs,graphicx,longtable}", *lines, ""])


def _alignment(layout: Layout, index: int) -> str:
    if layout.numeric[index]:
        return "r"
    longest = max((len(row[index].text) for row in layout.rows), default=0)
    return r"p{0.25\linewidth}" if longest > LONG_TEXT else "l"


def _heading(text: str, numeric: bool) -> str:
    lines = textwrap.wrap(text, HEADING_WIDTH, break_long_words=False)
    return _stacked([escape(line) for line in lines], "b", "r" if numeric else "l")


def _set(cell: Cell) -> str:
    bounds = [rf"\scalebox{{0.8}}{{{escape(cell.bounds)}}}"] if cell.bounds else []
    return _stacked([escape(cell.text), *bounds], "t", "r")


def _stacked(lines: list[str], anchor: str, side: str) -> str:
    text = r"\\".join(lines)
    box = rf"\begin{{tabular}}[{anchor}]{{@{{}}{side}@{{}}}}{text}\end{{tabular}}"
    return box if len(lines) > 1 else text
