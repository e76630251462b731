"""Tables as LaTeX. They need the packages booktabs and longtable, and compile with any engine."""

import unicodedata

from kmeanslab.report.columns import Cell
from kmeanslab.report.tables import Layout

ROWS_ON_A_PAGE = 40
LONG_TEXT = 36  # characters, from which a column wraps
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
    letter, *marks = unicodedata.normalize("NFD", sign)
    if letter.isascii() and letter.isalpha() and len(marks) == 1 and marks[0] in ACCENTS:
        return f"\\{ACCENTS[marks[0]]}{{{letter}}}"
    # pdfLaTeX stops at a sign that it has no font for. Only the Unicode engines define \Umathcode.
    return rf"\ifdefined\Umathcode {sign}\else{{[U+{ord(sign):04X}]}}\fi{{}}"


def latex_table(layout: Layout, caption: str, label: str) -> str:
    def line(cells: list[str]) -> str:
        return " & ".join(cells) + r" \\"

    columns = "".join(_alignment(layout, index) for index in range(len(layout.headings)))
    title = rf"\caption{{{escape(caption)}}}\label{{tab:{label}}}"
    head = [r"\toprule", line([escape(heading) for heading in layout.headings]), r"\midrule"]
    body = [*(line([_set(cell) for cell in row]) for row in layout.rows), r"\bottomrule"]
    if len(layout.rows) > ROWS_ON_A_PAGE:
        start = [r"{\small", rf"\begin{{longtable}}{{{columns}}}", title + r"\\"]
        lines = [*start, *head, r"\endfirsthead", *head, r"\endhead", *body, r"\end{longtable}}"]
    else:
        start = [r"\begin{table}", r"\centering\small", title, rf"\begin{{tabular}}{{{columns}}}"]
        lines = [*start, *head, *body, r"\end{tabular}", r"\end{table}"]
    return "\n".join([r"% Needs \usepackage{booktabs,longtable}", *lines, ""])


def _alignment(layout: Layout, index: int) -> str:
    if layout.numeric[index]:
        return "r"
    longest = max((len(row[index].text) for row in layout.rows), default=0)
    return r"p{0.25\linewidth}" if longest > LONG_TEXT else "l"


def _set(cell: Cell) -> str:
    return escape(cell.text) + (rf" {{\scriptsize {escape(cell.bounds)}}}" if cell.bounds else "")
