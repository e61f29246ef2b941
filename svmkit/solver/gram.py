"""The Gram matrix, which is too large to keep, computed as it is needed (chapter 9)."""

from collections.abc import Iterator
from math import isqrt
from threading import get_ident
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from scipy import sparse

from svmkit.kernels import Array
from svmkit.solver import loops
from svmkit.solver.lanes import LANES
from svmkit.solver.stored import RowCache, combine, distinct, gather
from svmkit.solver.threads import cores
from svmkit.solver.tiles import FAR, Kernel, tile

COMPILED = {"linear": loops.LINEAR, "poly": loops.POLY, "rbf": loops.RBF, "sigmoid": loops.SIGMOID}
Tile: TypeAlias = tuple[slice, slice, Array]  # where it goes, and its values
SIDE = 256  # of the smallest tile that is not compiled
JOB = 1e7  # multiply-adds: enough to be worth handing to a thread
NO_WEIGHTS = np.empty((0, 0))


class Gram:
    """The kernel values of the rows of X against the rows of Z, which is X unless given.

    X and Z are C-ordered arrays of floats, or CSR matrices. ``cache_size`` is in megabytes.
    """

    def __init__(self, kernel: Kernel, X: Any, Z: Any = None, cache_size: float = 200) -> None:
        self.kernel, self.X, self.Z = kernel, X, X if Z is None else Z
        self.room = isqrt(int(cache_size * 2**20 / 8))  #: the side of the largest matrix to keep
        self.computed = 0  #: kernel values so far
        self.cost = 25.0  #: of one value, in multiply-adds
        self.is_matrix = kernel.name == "precomputed" and Z is None and not sparse.issparse(X)
        self.memory: dict[int, Array] = {}  # each thread's, which one cache after another uses
        self.sides = None
        if not callable(kernel.name) and kernel.name in COMPILED:
            x = Side.of(X)
            z = x if Z is None else Side.of(Z)
            self.cost += max(x.cost, z.cost)
            far = kernel.name == "rbf" and kernel.gamma * min(x.largest, z.largest) > FAR / 2
            self.sides = None if far or max(x.depth, z.depth) > 2**18 else (x, z)

    def matrix(self, rows: Array, columns: Array, out: Array | None = None) -> Array:
        """K[rows, columns]."""
        K = np.empty((len(rows), len(columns))) if out is None else out
        if self.sides:
            return self._compute(self.sides[0], rows, self.sides[1], columns, K)
        if self.kernel.name == "precomputed" and not sparse.issparse(self.X):
            self.computed += K.size
            return gather(self.X, rows, columns, K)
        for down, across, values in self._tiles(rows, columns):
            K[down, across] = values
        return K

    def block(self, rows: Array, out: Array | None = None, split: int = 0) -> Array:
        """K[rows, rows]. If ``split`` is given, ``out`` has the squares before it and after it."""
        if self.is_matrix and out is None and np.array_equal(rows, np.arange(len(self.X))):
            return self.X
        K = np.empty((len(rows), len(rows))) if out is None else out
        if self.is_matrix and split:
            self.matrix(rows[:split], rows, K[:split])
            K[split:, :split] = K[:split, split:].T
            return K
        if self.kernel.name == "precomputed" or self.Z is not self.X:
            return self.matrix(rows, rows, K)
        if self.sides:
            x = self.sides[0]
            return self._compute(x, rows[: split or None], x, rows, K, mirror=True, start=split)
        for down, across, values in self._tiles(rows, rows, mirror=True):
            K[down, across] = values
            if down != across:
                K[across, down] = values.T
        return K

    def times(self, rows: Array, columns: Array, beta: Array) -> Array:
        """K[rows, columns] @ beta, never holding more of K than a tile."""
        X, name = self.X, self.kernel.name
        if name == "linear":  # here there is a w, which is quicker
            w = self.Z[columns].T @ beta
            return (X @ w)[rows] if 8 * len(rows) > X.shape[0] else X[rows] @ w
        if self.is_matrix:
            return combine(X, columns, beta)[rows]  # by symmetry: rows are quicker to read
        if name == "precomputed" and 8 * len(rows) * len(columns) > X.shape[0] * X.shape[1]:
            spread = np.zeros(X.shape[1:] + beta.shape[1:])
            np.add.at(spread, columns, beta)
            return (X @ spread)[rows]  # reading all of X is quicker than picking from it
        out = np.zeros(beta.shape[1:] + rows.shape)
        if self.sides and len(columns):
            weights, (x, z) = np.ascontiguousarray(np.atleast_2d(beta.T)), self.sides
            self._compute(z, columns, x, rows, np.atleast_2d(out), weights)
            return out.T
        for down, across, values in self._tiles(rows, columns):
            out.T[down] += values @ beta[across]
        return out.T

    def cached(self, rows: Array) -> "Gram | RowCache":
        """A view for work among these rows alone, which keeps what it computes if that pays."""
        name = self.kernel.name
        # With few features, a value is sooner computed again than fetched from a large table.
        cheap = self.sides and self.cost < 80 and len(rows) > 4 * SIDE
        if cheap or name in ("linear", "precomputed") or len(rows) > 6 * self.room:
            return self
        if len(rows := distinct(rows)[0]) > 3 * self.room:  # too few of them would be kept
            return self
        # The C library keeps a block this large for the next fit, and returns a smaller one.
        size = min(self.room, max(len(rows), 1024)) ** 2
        if len(self.memory.get(get_ident(), ())) < size:
            self.memory[get_ident()] = np.empty(size)  # the system supplies it only as it fills
        return RowCache(self, rows, self.memory[get_ident()])

    def _compute(
        self, x: "Side", rows: Array, z: "Side", columns: Array, out: Array,
        weights: Array = NO_WEIGHTS, mirror: bool = False, start: int = 0,
    ) -> Array:  # fmt: skip
        height = (len(rows) + 1) / 2 if mirror and not start else len(rows)  # on average
        self.computed += int(height * (len(columns) - start))
        kernel, n = numbered(self.kernel), len(columns)
        width = LANES * int(1 + (JOB + 8 * z.slots) / (LANES * (height + 32) * self.cost))

        def work(left: int) -> None:
            loops.kernel_values(
                kernel, x.rows, rows, x.squares, z.rows, columns, z.squares, z.depth, z.slots,
                weights, mirror, out, left, min(left + width, n),
            )  # fmt: skip

        cores.share(work, range(start, n, width)[::-1])  # when mirrored, the tallest go first
        return out

    def _tiles(self, rows: Array, columns: Array, mirror: bool = False) -> Iterator[Tile]:
        """Yield the tiles, from one thread, since the user's function may need that."""
        # That function may also make an array with a number for every feature of every pair.
        side = max(SIDE, isqrt(2**23 // max(8, self.X.shape[-1])))
        width = side if mirror else max(side, side**2 // max(1, len(rows)))
        height = side if mirror else max(side, side**2 // max(1, len(columns)))
        for left in range(0, len(columns), width):
            for top in range(0, left + 1 if mirror else len(rows), height):
                down, across = slice(top, top + height), slice(left, left + width)
                values = tile(self.kernel, self.X, rows[down], self.Z, columns[across])
                self.computed += values.size
                yield down, across, values


def numbered(kernel: Kernel) -> tuple[int, float, int, float]:
    """A kernel as the compiled loops want it."""
    return COMPILED[kernel.name], float(kernel.gamma), kernel.degree, float(kernel.coef0)


class Side(NamedTuple):
    """X or Z, as the compiled loops want it."""

    rows: loops.Rows
    squares: Array  #: ‖x‖² for each row
    largest: float  #: of those
    depth: int  #: the most features that the points of a panel use
    slots: int  #: the number of features if sparse, and 0 if dense
    cost: float  #: of an inner product

    @classmethod
    def of(cls, X: Any) -> "Side":
        """Measure a matrix."""
        (n, d), rows = X.shape, loops.as_rows(X)
        known = rows, (squares := loops.squared_norms(rows)), squares.max(initial=0)
        if not sparse.issparse(X):
            return cls(*known, d, 0, d)
        longest = int(np.diff(X.indptr).max(initial=0))
        return cls(*known, min(d, LANES * longest), d, 3 * X.nnz / max(n, 1))


AnyGram: TypeAlias = Gram | RowCache
