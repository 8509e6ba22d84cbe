"""Validates arguments, and converts them to the types that the extension module takes."""

import json
import os
import reprlib
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kheplab._types import Float32Array

MAX_SEED = 2**64 - 1
MAX_COUNT = 1_000_000


def convert_array(name: str, values: ArrayLike, *shapes: tuple[int | None, ...]) -> Float32Array:
    """Return `values` as an aligned, contiguous float32 array of one of `shapes`. None matches any length."""
    try:
        array = np.asarray(values)
        # NumPy would also cast strings, dates and complex numbers.
        if array.dtype.kind not in "biufO":
            raise TypeError(f"got dtype {array.dtype}")
        array = array.astype(np.float32, order="C", copy=not array.flags.aligned)
    except (OverflowError, TypeError, ValueError) as error:
        raise ValueError(f"{name}: expected an array of real numbers: {error}") from error
    if array.shape not in shapes:
        _check_shape(name, array, *shapes)
    return array


def convert_mask(name: str, values: ArrayLike) -> list[bool]:
    """Return `values` as a list of bools. Integers are rejected, because they could be indices."""
    try:
        array = np.asarray(values)
        if array.size and array.dtype != np.bool_:
            raise TypeError(f"got dtype {array.dtype}")
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name}: expected an array of booleans: {error}") from error
    _check_shape(name, array, (None,))
    mask: list[bool] = array.tolist()
    return mask


def _check_shape(name: str, array: NDArray[Any], *shapes: tuple[int | None, ...]) -> None:
    for shape in shapes:
        if array.ndim == len(shape) and all(
            expected in (None, actual) for expected, actual in zip(shape, array.shape, strict=True)
        ):
            return
    expected_shapes = " or ".join(str(shape).replace("None", "n") for shape in shapes)
    raise ValueError(f"{name}: expected shape {expected_shapes}, got {array.shape}")


def convert_integer(name: str, value: Any, minimum: int, maximum: int) -> int:
    """Return `value` as an int from `minimum` to `maximum`. A bool is rejected."""
    if (
        isinstance(value, bool)
        or not isinstance(value, int | np.integer)
        or not minimum <= int(value) <= maximum
    ):
        raise ValueError(f"{name}: expected an integer from {minimum} to {maximum}, got {value!r}")
    return int(value)


def convert_seed(seed: Any, name: str = "seed") -> int | None:
    """Return `seed` as an unsigned 64-bit integer, or None."""
    return None if seed is None else convert_integer(name, seed, 0, MAX_SEED)


def convert_mapping(name: str, value: Any) -> Mapping[Any, Any]:
    """Return the mapping `value`, or an empty mapping for None."""
    if value is None:
        return {}
    if not isinstance(value, Mapping):
        raise ValueError(f"{name}: expected a dict or None, got {reprlib.repr(value)}")
    return value


def encode_overrides(overrides: Any) -> list[tuple[str, str]]:
    """Return each key of `overrides` with its value as JSON."""
    encoded = []
    for key, value in convert_mapping("overrides", overrides).items():
        if not isinstance(key, str) or not key.strip(".[] "):
            raise ValueError(f"overrides: expected a dotted key such as 'network.hidden', got {key!r}")
        try:
            encoded.append((key, json.dumps(value, allow_nan=False, default=_convert_to_json_type)))
        except (TypeError, ValueError) as error:
            raise ValueError(
                f"overrides: {key}: expected a finite number, string, path, list or dict, got {value!r}"
            ) from error
    return encoded


def _convert_to_json_type(value: Any) -> Any:
    """Convert a mapping, a path, or a NumPy scalar or array. Any other type raises TypeError."""
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, np.floating):
        return float(value)
    if isinstance(value, np.ndarray | np.integer | np.bool_):
        return value.tolist()
    return os.fspath(value)
