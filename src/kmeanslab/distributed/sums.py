"""Sums whose bits don't depend on the order of their terms, and so not on the workers."""

from dataclasses import dataclass

import numpy as np
from numpy import ndarray

_BITS = 32  # of a digit, which leaves a float room for two million of them
_DIGITS = 3  # any float fits in so many
_BELOW_ALL = -100  # the place of a zero


@dataclass
class Sum:
    """An array of numbers in base 2³², each with its three leading digits.

    Digits are added exactly, and with no carry. So those that a larger term pushes out are the same
    in any order. This is Demmel and Nguyen's binned summation.
    """

    places: ndarray  # of the leading digits
    digits: ndarray  # the first axis counts down from there

    @classmethod
    def of(cls, values: ndarray) -> Sum:
        places = np.where(values == 0, _BELOW_ALL, (np.frexp(values)[1] - 1) // _BITS)
        rest, digits = np.ldexp(values, -_BITS * places), np.empty((_DIGITS, *values.shape))
        for digit in digits:
            np.trunc(rest, out=digit)
            rest = (rest - digit) * 2.0**_BITS
        return cls(places.astype(np.int16), digits)

    def _digits_from(self, places: ndarray) -> ndarray:
        gaps, digits = places - self.places, self.digits
        for step in range(min(gaps.max(), _DIGITS)):
            shifted = np.concatenate([np.zeros_like(digits[:1]), digits[:-1]])
            digits = np.where(gaps > step, shifted, digits)
        return digits

    def __add__(self, other: Sum) -> Sum:
        places = np.maximum(self.places, other.places)
        return Sum(places, self._digits_from(places) + other._digits_from(places))

    def value(self) -> ndarray:
        total = np.zeros(self.places.shape)
        for digit in self.digits[::-1]:
            total = total * 2.0**-_BITS + digit
        return np.ldexp(total, _BITS * self.places.astype(np.int32))
