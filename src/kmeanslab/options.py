"""What the command and the config both accept. It imports nothing, so that --help is quick."""

import re

from kmeanslab.errors import InputError

SCALES = ("none", "standard", "minmax", "robust", "auto")
TABLE_FORMATS = ("csv", "xlsx", "parquet")
CORRUPTION_MODELS = ("uniform", "adversarial", "pair")
MOST_KS = 1000


def parse_size(text: str) -> int | float:
    """A number of rows such as 50, or a share of them such as 0.1 or 10%."""
    if re.fullmatch(r"\d{1,15}", text := text.strip()):
        return int(text)
    if match := re.fullmatch(r"(\d*\.?\d+)\s*(%?)", text):
        share = float(match[1]) / (100 if match[2] else 1)
        if 0 < share <= 1:
            return share
    raise InputError(f"it accepts rows such as 50, or a share such as 0.1 or 10%, not {text!r}.")


def parse_ks(text: str) -> list[int]:
    """The values of K in text such as 3, 2..20 or 3,5,8, in the order given."""
    ks: list[int] = []
    for part in text.split(","):
        if not (match := re.fullmatch(r"\s*(\d{1,9})\s*(?:(?:\.\.|-)\s*(\d{1,9})\s*)?", part)):
            raise InputError(f"it accepts whole numbers such as 3, 2..20 or 3,5,8, not {text!r}.")
        span = range(int(match[1]), int(match[2] or match[1]) + 1)
        if not span or span.start < 1:
            raise InputError(f"the range of K must start at 1 or more and rise, unlike {text!r}.")
        if len(ks) + len(span) > MOST_KS:
            raise InputError(f"{text!r} has more than the limit of {MOST_KS:,} values.")
        ks += span
    return ks
