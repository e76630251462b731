"""Where the workflow is, for Snakefiles that import it."""

from pathlib import Path

_PACKAGED = Path(__file__).with_name("_workflow")
#: Inside an installed package, or at the top of a checkout.
ROOT = _PACKAGED if _PACKAGED.is_dir() else Path(__file__).parents[2]
SNAKEFILE = str(ROOT / "Snakefile")
