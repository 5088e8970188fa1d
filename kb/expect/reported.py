"""The numbers that a check hands on to a manuscript."""

from __future__ import annotations

import math
import re
from typing import Any

import numpy as np

from kb.expect.estimates import Estimate
from kb.expect.intervals import interval
from kb.expect.results import CheckError, Value
from kb.expect.stated import single_number

_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]{0,79}")
_LARGEST_INTEGER = 10**100


def as_value(name: Any, value: Any, alpha: float, decimals: Any) -> Value:
    """Validate the arguments of `expect.report`, and return the value to store."""
    if not isinstance(name, str) or not _NAME.fullmatch(name):
        raise CheckError('a value needs a name of letters, digits and _, such as "mass_gap"')
    if decimals is not None and (type(decimals) is not int or abs(decimals) > 30):
        raise CheckError("decimals= must be a whole number, such as 1, or -1 to round to tens")
    if isinstance(value, Estimate):
        value.require_value()
        low, high = interval(value, alpha)
        return Value(name, value.value, low, high, 1 - alpha, decimals)
    if isinstance(value, (bool, np.bool_, str, tuple, list)) or np.size(value) != 1:
        raise CheckError("expect.report takes one number or one estimate")
    number = single_number(value)
    if isinstance(number, int) and abs(number) < _LARGEST_INTEGER:
        return Value(name, number, decimals=decimals)
    if not abs(number) < math.inf:
        raise CheckError(f"{name} is not finite")
    return Value(name, float(number), decimals=decimals)
