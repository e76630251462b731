"""`python -m benchmarks [NAME [SHAPE ...]]` runs one benchmark, or all, and prints Markdown."""

import subprocess
import sys
from importlib import import_module

NAMES = (
    "lloyd",
    "search",
    "quick",
    "threads",
    "seeding",
    "soft",
    "hinted",
    "classes",
    "pca",
    "growth",
)
NAMES += "sparse", "cosine", "sizes", "one_column", "first_call", "crowded"
NAMES += "quantize", "command", "workflow", "dask"

if len(sys.argv) == 1:
    for name in NAMES:  # a process each, so that no peer's threads or patches outlive its turn
        subprocess.run([sys.executable, "-m", "benchmarks", name], check=True)
elif (name := sys.argv.pop(1)) in NAMES:
    import_module(f"benchmarks.{name}").main()
else:
    sys.exit(f"There is no benchmark {name!r}. Choose from {', '.join(NAMES)}.")
