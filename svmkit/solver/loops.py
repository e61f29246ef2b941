"""The compiled loops that turn rows of data into kernel values (chapter 9).

A few points are laid side by side in a *panel*, one to each lane of the vector registers. The
other points stream past it, and each *tile* of values is used while it is in the fastest cache.
"""

from math import e, factorial, log, log2
from typing import Any, TypeAlias

import numpy as np
from numba import njit
from numpy.polynomial.chebyshev import cheb2poly, poly2cheb
from scipy import sparse

from svmkit.kernels import Array
from svmkit.solver.lanes import LANES, load, plus, store

Rows: TypeAlias = tuple[Array, Array, Array]  # values, their features, and where each row starts

compiled = njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract"})
# The processor can add several terms of a sum at once only if it may regroup them.
regrouped = njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract", "reassoc"})

LINEAR, POLY, RBF, SIGMOID = range(4)
HEIGHT = 64  # of a tile
LOG2_E = log2(e)
# 2ʳ for |r| ≤ ½. Cut short in Chebyshev's basis, Taylor's series needs fewer terms for every digit.
TAYLOR = [(log(2) / 2) ** k / factorial(k) for k in range(15)]
SERIES = tuple(c * 2**k for k, c in enumerate(cheb2poly(poly2cheb(TAYLOR)[:11]).tolist()))[::-1]
ROUNDER = 1.5 * 2**52 + 1023  # adding this rounds to a whole number, kept in the lowest bits


def as_rows(X: Any) -> Rows:
    """View X as three arrays. A dense X lists no features, so one compiled loop serves both kinds.

    Unsigned indices spare the loops a test of the sign.
    """
    if sparse.issparse(X):
        features = X.indices.astype(np.int32, copy=False).view(np.uint32)
        return X.data, features, X.indptr.astype(np.uint64)
    return X.ravel(), np.empty(0, np.uint32), np.arange(0, X.size + 1, X.shape[1], dtype=np.uint64)


@regrouped
def squared_norms(rows: Rows) -> Array:
    """‖x‖² for each row."""
    values, _, starts = rows
    norms = np.empty(len(starts) - 1)
    for i in range(len(norms)):
        total = 0.0
        for k in range(starts[i], starts[i + 1]):
            total += values[k] * values[k]
        norms[i] = total
    return norms


@compiled
def kernel_values(
    kernel: tuple[int, float, int, float], X: Rows, rows: Array, x_squares: Array,
    Z: Rows, columns: Array, z_squares: Array, depth: int, slots: int,
    weights: Array, mirror: bool, out: Array, start: int, stop: int,
) -> None:  # fmt: skip
    """Fill ``out[:, start:stop]`` with K[rows, columns], or with ``weights`` times that if any.

    A panel uses at most ``depth`` features. ``slots`` counts all the features, or is 0 if dense.
    With ``mirror``, the columns begin with the rows, and each value fills both of its places.
    """
    panel, tile, sums = table(depth + 1), table(HEIGHT), table(len(weights))
    slot, squares = np.zeros(slots, np.uint32), np.zeros(LANES)
    for left in range(start, stop, LANES):
        side_by_side = columns[left : min(left + LANES, stop)]
        width = len(side_by_side)
        pack(Z, side_by_side, slot, panel)
        for lane in range(width):
            squares[lane] = z_squares[side_by_side[lane]]
        height = min(len(rows), left + width) if mirror else len(rows)
        for top in range(0, height, HEIGHT):
            some = rows[top : min(top + HEIGHT, height)]
            inner_products(X, some, slot, panel, tile)
            apply_kernel(kernel, tile, some, x_squares, squares)
            for k in range(len(weights)):
                total = load(sums, k) if top else load(panel, 0)
                for i in range(len(some)):
                    total = plus(total, weights[k, top + i], load(tile, i))
                store(sums, k, total)
            if not len(weights):
                copy(tile, len(some), width, out, top, left, mirror)
        copy(sums, len(weights), width, out, 0, left, mirror)
        if len(slot):
            clear(Z, side_by_side, slot, panel)


@regrouped
def against_one(kernel: tuple[int, float, int, float], Z: Array, x: Array) -> Array:
    """The kernel values of dense points against one more, which would waste most of a panel."""
    tile = table(len(Z) // LANES + 1)
    flat = tile.reshape(-1)
    for i in range(len(Z)):
        total = 0.0
        for k in range(len(x)):
            # Distances can be found directly. ``apply_kernel`` doubles them, and adds no lengths.
            total += -0.5 * (Z[i, k] - x[k]) ** 2 if kernel[0] == RBF else Z[i, k] * x[k]
        flat[i] = total
    apply_kernel(kernel, tile, np.zeros(len(tile), np.intp), np.zeros(1), np.zeros(LANES))
    return flat[: len(Z)]


@compiled
def table(height: int) -> Array:
    """Zeros in ``LANES`` columns, placed so that no load straddles two lines of the cache."""
    room = np.zeros(height * LANES + 8)
    skip = 8 - np.int64(room.ctypes.data) % 64 // 8
    return room[skip : skip + height * LANES].reshape(height, LANES)


@compiled
def pack(Z: Rows, chosen: Array, slot: Array, panel: Array) -> None:
    """Write each chosen point down a lane of the panel, whose line 0 stays 0.

    Sparse points get lines only for the features that they use: feature k has line ``slot[k]``.
    """
    values, features, starts = Z
    if not len(slot):
        for k in range(starts[1]):
            for lane in range(len(chosen)):
                panel[k + np.uint64(1), lane] = values[np.uint64(chosen[lane]) * starts[1] + k]
        return
    used = 0
    for lane, j in enumerate(chosen):
        for at in range(starts[j], starts[j + 1]):
            line = slot[features[at]]
            used += line == 0
            slot[features[at]] = line = np.uint32(line + used * (line == 0))
            panel[line, lane] = values[at]


@compiled
def clear(Z: Rows, chosen: Array, slot: Array, panel: Array) -> None:
    """Undo the packing of sparse points."""
    _, features, starts = Z
    for j in chosen:
        for at in range(starts[j], starts[j + 1]):
            store(panel, slot[features[at]], load(panel, 0))
            slot[features[at]] = 0


@compiled
def inner_products(X: Rows, rows: Array, slot: Array, panel: Array, tile: Array) -> None:
    """Fill line i of the tile with the inner products of point ``rows[i]`` and the panel."""
    values, features, starts = X
    zero, last = load(panel, 0), len(rows) - 1
    if len(slot):
        for i in range(len(rows)):
            total = zero
            for at in range(starts[rows[i]], starts[rows[i] + 1]):
                total = plus(total, values[at], load(panel, slot[features[at]]))
            store(tile, i, total)
        return
    for i in range(0, len(rows), 4):  # four points at once, to load each line less often
        a, b = starts[rows[i]], starts[rows[min(i + 1, last)]]
        c, d = starts[rows[min(i + 2, last)]], starts[rows[min(i + 3, last)]]
        A = B = C = D = zero
        for k in range(starts[1]):
            z = load(panel, k + np.uint64(1))
            A, B = plus(A, values[a + k], z), plus(B, values[b + k], z)
            C, D = plus(C, values[c + k], z), plus(D, values[d + k], z)
        store(tile, i, A)
        store(tile, i + 1, B)
        store(tile, i + 2, C)
        store(tile, i + 3, D)


@compiled
def apply_kernel(
    kernel: tuple[int, float, int, float], tile: Array, rows: Array, x_squares: Array,
    z_squares: Array,
) -> None:  # fmt: skip
    """Turn inner products into kernel values, in place."""
    name, gamma, degree, coef0 = kernel
    flat = tile.reshape(-1)[: len(rows) * LANES]
    if name == RBF:
        for i in range(len(rows)):
            x_square = x_squares[rows[i]]
            for j in range(len(z_squares)):
                tile[i, j] = max(x_square + z_squares[j] - 2 * tile[i, j], 0.0)
        for t in range(len(flat)):
            flat[t] = exp2(-gamma * LOG2_E * flat[t])
    elif name == SIGMOID:
        for t in range(len(flat)):
            flat[t] = tanh(gamma * flat[t] + coef0)
    elif name == POLY:
        base = np.empty(len(flat))
        for t in range(len(flat)):
            base[t], flat[t] = gamma * flat[t] + coef0, 1.0
        for _ in range(degree):
            for t in range(len(flat)):
                flat[t] *= base[t]


@compiled
def exp2(x: float) -> float:
    """2ˣ for x ≤ 0, as 2ᵏ2ʳ with r small. Unlike the C library's, it runs on eight x at once."""
    rounded = x + ROUNDER
    r, series = x - (rounded - ROUNDER), SERIES[0]
    for power in range(1, len(SERIES)):
        series = series * r + SERIES[power]
    two_to_k = np.int64(np.float64(rounded).view(np.int64) << 52).view(np.float64)
    return 0.0 if x < -332 else series * two_to_k  # products of tinier numbers are very slow


@compiled
def tanh(x: float) -> float:
    """tanh x from ``exp2``, or from its series near 0, where that would lose digits."""
    small, s = exp2(-2 * LOG2_E * abs(x)), x * x
    series = x * (1 - s * (1 / 3 - s * (2 / 15 - s * (17 / 315))))
    return series if s < 2e-4 else np.copysign((1 - small) / (1 + small), x)


@compiled
def copy(
    source: Array, height: int, width: int, out: Array, top: int, left: int, mirror: bool
) -> None:
    """Copy a corner of ``source`` into ``out``, and with ``mirror`` across the diagonal too."""
    for i in range(height):
        for j in range(width):
            out[top + i, np.uint64(left + j)] = source[i, j]
    for j in range(width if mirror else 0):
        for i in range(height):
            out[left + j, np.uint64(top + i)] = source[i, j]


@compiled
def gather(K: Array, rows: Array, columns: Array, out: Array) -> None:
    """Fill ``out`` with K[rows][:, columns], without the copy in between."""
    for i in range(len(rows)):
        line = K[rows[i]]
        for j in range(len(columns)):
            out[i, j] = line[np.uint64(columns[j])]


@compiled
def combine(K: Array, rows: Array, beta: Array, out: Array) -> None:
    """Add beta @ K[rows] to ``out``, without the copy."""
    for i in range(len(rows)):
        line, weight = K[rows[i]], beta[i]
        for j in range(len(out)):
            out[j] += weight * line[j]
