"""Seeds that follow from what a cell is, and not from its place in any list."""

import hashlib
import json
from typing import Any, TypedDict


class Draws(TypedDict):
    dataset: str
    k: Any  # a number, or "truth" until `resolve_k` has seen the data
    seed: int
    repeats: int


def resolve_k(draws: Draws, info: dict[str, Any]) -> Draws:
    return draws | {"k": len(info["truth_names"])} if draws["k"] == "truth" else draws


def seed_for(*identity: Any) -> int:
    """A number below 2³², which NumPy and scikit-learn both take."""
    return int.from_bytes(hashlib.sha256(json.dumps(identity).encode()).digest()[:4])


def cell_seed(draws: Draws, purpose: str, *cell: Any) -> int:
    return seed_for(draws["seed"], draws["dataset"], draws["k"], purpose, *cell)
