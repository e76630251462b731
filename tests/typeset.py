"""A plain LaTeX article that holds every table and figure of some studies."""

import re
import shutil
import subprocess

import pytest


def compile_article(results):
    """Compile it in the folder above the studies' own, check its margins, and give its labels."""
    if not shutil.which("pdflatex"):
        pytest.skip("needs pdflatex")
    parts = [path.relative_to(results) for path in sorted(results.glob("*/*/*.tex"))]
    body = "".join(f"\\input{{{path}}}\\clearpage\n" for path in parts)
    start = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
    (results / "article.tex").write_text(f"{start}\n{body}\\end{{document}}")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "article.tex"]
    done = subprocess.run(command, cwd=results, capture_output=True, errors="replace")
    assert done.returncode == 0, done.stdout[-2000:]
    log = (results / "article.log").read_text(errors="replace")
    assert re.findall("Overfull.*|Missing character.*|Float too large.*", log) == []
    labels = re.findall(r"\\newlabel\{(.*?)\}", (results / "article.aux").read_text("latin-1"))
    assert len(set(labels)) == len(labels) == len(parts)
    return set(labels)
