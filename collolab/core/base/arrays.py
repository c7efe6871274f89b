"""Sorting and grouping of integer columns, and text as Arrow arrays."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

TEXT = pa.large_string()


def changes(values: np.ndarray) -> np.ndarray:
    """True where a value differs from the one before it, and at the first."""
    changed = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=changed[1:])
    return changed


def runs(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where each run of equal values starts, and its length."""
    starts = np.flatnonzero(changes(values))
    return starts, np.diff(starts, append=len(values))


def ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """All of range(start, start + length) for each start, end to end."""
    return np.repeat(starts - (np.cumsum(lengths) - lengths), lengths) + np.arange(lengths.sum())


def _bits(values: np.ndarray) -> int:
    return int(values.max(initial=0)).bit_length()


def _sorted_keys(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The order that sorts `keys`, and the sorted keys. Sorting values is several times faster than argsort."""
    shift = len(keys).bit_length()
    if _bits(keys) + shift > 63:
        order = np.argsort(keys, kind="stable")
        return order, keys[order]
    packed = keys << shift
    packed |= np.arange(len(keys))
    packed.sort()
    return packed & ((1 << shift) - 1), packed >> shift


def group(columns: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """The order that sorts rows of non-negative integers, and where each group of equal rows starts in it."""
    keys = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        column = column - column.min() if len(column) else column
        if _bits(keys) + (bits := _bits(column)) > 63:
            keys[:] = distinct_numbers(keys)[1]
        keys <<= bits
        keys |= column
    order, in_order = _sorted_keys(keys)
    return order, np.flatnonzero(changes(in_order))


def stable_order(columns: Sequence[np.ndarray], order: np.ndarray | None = None) -> np.ndarray:
    """The order that sorts rows of non-negative integers. Equal rows stay as they are, or as `order` has them."""
    order, waiting = np.arange(len(columns[0])) if order is None else order, [*columns]
    while waiting:
        keys = waiting.pop().astype(np.int64)
        while waiting and (bits := _bits(keys)) + _bits(waiting[-1]) + len(keys).bit_length() <= 63:
            keys |= waiting.pop().astype(np.int64) << bits
        if _bits(keys) <= 16:  # NumPy sorts such integers by counting them
            order = order.take(np.argsort(keys.astype(np.uint16).take(order), kind="stable"))
        else:
            order = order.take(_sorted_keys(keys.take(order))[0])
    return order


def sums(values: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """The sum of each run. With short runs this is three times as fast as np.add.reduceat."""
    totals = np.zeros(len(values) + 1, np.int64)
    np.cumsum(values, out=totals[1:])
    return np.diff(totals.take(starts), append=totals[-1])


def tally(columns: Sequence[np.ndarray], weights: np.ndarray | None = None) -> tuple[list[np.ndarray], np.ndarray]:
    """The distinct rows, sorted, and how often each occurs or the sum of its `weights`."""
    parts = [*columns] if weights is None else [*columns, weights]
    lowest = [int(part.min()) if len(part) else 0 for part in parts]
    widths = [(int(part.max(initial=0)) - low).bit_length() for part, low in zip(parts, lowest, strict=True)]
    if sum(widths) > 63:
        order, starts = group(columns)
        counts = np.diff(starts, append=len(order)) if weights is None else sums(weights.take(order), starts)
        return [column.take(order.take(starts)).astype(np.int32) for column in columns], _narrow(counts)

    # Where a whole row fits into one integer, sorting those does it all.
    keys: np.ndarray = np.zeros(len(parts[0]), np.int32 if sum(widths) < 32 else np.int64)
    for part, low, width in zip(parts, lowest, widths, strict=True):
        keys <<= width
        keys += part
        keys -= low
    keys.sort()
    if weights is None:
        starts, counts = runs(keys)
    else:
        weights = (keys & ((1 << widths[-1]) - 1)).astype(np.int64) + lowest.pop()
        keys >>= widths.pop()
        counts = sums(weights, starts := np.flatnonzero(changes(keys)))
    keys, found = keys.take(starts), []
    for low, width in zip(lowest[::-1], widths[::-1], strict=True):
        found.append((keys & ((1 << width) - 1)).astype(np.int32) + np.int32(low))
        keys >>= width
    return found[::-1], _narrow(counts)


def _narrow(counts: np.ndarray) -> np.ndarray:
    return counts.astype(np.int32) if counts.max(initial=0) < 2**30 else counts


def distinct_numbers(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct non-negative integers, sorted, and which of them each value is."""
    # A table of what is present beats sorting, unless the values are few or lie far apart.
    if len(values) < 20_000 or values.max() > max(4 * len(values), 2**23):
        return np.unique(values, return_inverse=True)
    present = np.zeros(values.max() + 1, bool)
    present[values] = True
    found, places = np.flatnonzero(present), np.empty(len(present), np.int32)
    places[found] = np.arange(len(found))
    return found, places.take(values)


def best_of_runs(scores: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """The position of each run's highest non-negative score, the first of equals."""
    shift = len(scores).bit_length()
    last = (1 << shift) - 1
    packed = (scores.astype(np.int64) << shift) | (last - np.arange(len(scores)))
    return last - (np.maximum.reduceat(packed, starts) & last)


def numpy(values: pa.Array) -> np.ndarray:
    return values.to_numpy(zero_copy_only=False)


def as_array(column: pd.Series, type: pa.DataType | None = None) -> pa.Array:
    """In one piece, where pandas may hold it in several."""
    values = pa.array(column, type)
    return values.combine_chunks() if isinstance(values, pa.ChunkedArray) else values


def rows_of(table: pa.Table, rows: np.ndarray) -> pa.Table:
    """Ordered rows. Arrow's own `take` would first copy all of the table's parts into one."""
    batches = table.to_batches()
    firsts = np.cumsum([0, *map(len, batches)])
    owners = np.searchsorted(firsts, rows, "right") - 1
    taken = [
        batches[owners[start]].take(rows[start : start + length] - firsts[owners[start]])
        for start, length in zip(*runs(owners), strict=True)
    ]
    return pa.Table.from_batches(taken, table.schema)


def distinct(strings: pa.Array) -> tuple[pa.Array, np.ndarray]:
    """The distinct strings, and which of them each one is. All slow work is then done on the distinct ones."""
    encoded = pc.dictionary_encode(strings)
    return encoded.dictionary, numpy(encoded.indices)


def slices(data: "bytes | bytearray | pa.Buffer", starts: np.ndarray, ends: np.ndarray) -> pa.Array:
    """The bytes from each start to its end. The stretches are in order and do not overlap."""
    offsets = np.zeros(2 * len(starts) + 1, np.int64)
    offsets[0:-1:2], offsets[1::2], offsets[-1] = starts, ends, len(data)
    return cut(data, offsets).take(np.arange(0, 2 * len(starts), 2))


def cut(data: "bytes | bytearray | pa.Buffer", offsets: np.ndarray) -> pa.Array:
    """The bytes between neighbouring offsets, without a copy."""
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.large_binary(), len(offsets) - 1, buffers)


def contents(strings: pa.Array) -> tuple[pa.Buffer, np.ndarray]:
    """The bytes of an array of large strings end to end, and the offsets that `cut` takes."""
    _, offsets, data = strings.buffers()
    if not len(strings):
        return pa.py_buffer(b""), np.zeros(1, np.int64)
    offsets = np.frombuffer(offsets, np.int64)[strings.offset : strings.offset + len(strings) + 1]
    return data[offsets[0] : offsets[-1]], offsets - offsets[0]


def join(*parts: "pa.Array | str", between: str = "") -> pa.Array:
    typed = [pa.scalar(part, TEXT) if isinstance(part, str) else part for part in (*parts, between)]
    return pc.binary_join_element_wise(*typed)


def hashes(strings: pa.Array) -> np.ndarray:
    """31 bits from each string's length and its first and last eight bytes. This is part of the index format."""
    data, offsets = contents(strings)
    padded = np.zeros(len(data) + 8, np.uint8)
    padded[:-8] = np.frombuffer(data, np.uint8)
    eight_from = np.ndarray(len(data) + 1, "<u8", padded.data, strides=(1,))
    lengths = np.diff(offsets)
    short = np.minimum(lengths, 8)
    masks = np.array([2 ** (8 * size) - 1 for size in range(9)], np.uint64)[short]
    odd = np.uint64(0x9E3779B97F4A7C15)
    mixed = (eight_from[offsets[:-1]] & masks) * odd + lengths.astype(np.uint64)
    mixed = (mixed ^ (mixed >> np.uint64(29)) ^ (eight_from[offsets[1:] - short] & masks)) * odd
    return (mixed >> np.uint64(33)).astype(np.int64)


def lookup_column(hashed: np.ndarray) -> np.ndarray:
    """Each row's number below the hash of its key, sorted, so that a key is found by bisection."""
    return np.sort((hashed.astype(np.int64) << 32) | np.arange(len(hashed)))


def holding(offsets: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Which of the strings between these offsets hold one of these bytes."""
    found = np.zeros(len(offsets) - 1, bool)
    found[np.searchsorted(offsets, places, "right") - 1] = True
    return found
