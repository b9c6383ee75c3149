"""When two cells hold the same category."""

import math
from unicodedata import normalize

MISSING = frozenset({"", "na", "n/a", "nan", "<na>", "null", "?", "#n/a", "[not available]"})


def is_missing(cell: str) -> bool:
    return cell.strip().casefold() in MISSING


def category_of(value: object) -> str:
    """One spelling for a value, whether it was read as text, a number or a flag. Missing is the empty one."""
    text = "" if value is None else str(value).strip()
    if is_missing(text):
        return ""
    if text.casefold() in ("true", "false"):
        return text.casefold()
    try:
        number = float(text)
    except ValueError:
        return text
    # Longer numbers would lose digits, and Python reads 1_2 as 12.
    is_exact = math.isfinite(number) and abs(number) < 2**53 and "_" not in text
    return repr(number + 0.0).removesuffix(".0") if is_exact else text


def matching_key(value: object) -> str:
    """Return a key that is equal for cells that name the same class, subject or batch.

    `7` matches `7.0`, and `Tumor` matches `tumor`, but the code `07` is not the number 7. A missing value
    has the empty key. The categories of a feature keep their case, since the genotypes `Aa` and `aa` differ.
    """
    text = str(value).strip()
    is_padded = text.startswith("0") and text[1:2].isdigit()
    return normalize("NFKC", text if is_padded else category_of(value)).casefold()
