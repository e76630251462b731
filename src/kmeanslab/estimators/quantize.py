"""Pickles from version 0.1.0 look for the result of `quantize` under this module's name."""

from ..image.quantize import Quantized

__all__ = ["Quantized"]
