"""`guided`: the classes behind hints that may be wrong or missing. See docs/guided.md."""

from .algorithm import GuidedClustering, fit, fit_probabilities, likeliest_hints
from .predictor import Predictor, from_dict, to_dict

__all__ = [
    "GuidedClustering",
    "Predictor",
    "fit",
    "fit_probabilities",
    "from_dict",
    "likeliest_hints",
    "to_dict",
]
