"""Kernel values that are read from memory: those of the row cache, or the user's (chapter 9)."""

from typing import TYPE_CHECKING

import numpy as np

from svmkit.kernels import Array
from svmkit.solver import loops
from svmkit.solver.threads import cores

if TYPE_CHECKING:
    from svmkit.solver.gram import Gram

WHOLE = 768  # so few rows are best computed at once, since half of their values mirror the rest


class RowCache:
    """Rows of the Gram matrix of some points, each computed when first needed, while room lasts.

    No row is ever dropped for a newer one. The solver goes round and round the free multipliers,
    so the row that it used longest ago is the very one that it wants next.
    """

    def __init__(self, gram: "Gram", rows: Array, memory: Array) -> None:
        n, height = len(rows), min(len(rows), len(memory) // len(rows))
        self.gram, self.rows, self.filled = gram, rows, 0
        self.K = memory[: height * n].reshape(height, n)
        self.place = np.empty(rows.max() + 1, int)  # of each point among these
        self.place[rows] = np.arange(n)
        self.line = np.full(n, -1)  # where in K each point's row is
        self.whole = n == height <= WHOLE
        if self.whole:
            gram.block(rows, self.K)
            self.line, self.filled = np.arange(n), n

    def block(self, rows: Array) -> Array:
        """K[rows, rows]."""
        if self.whole and rows.tobytes() == self.rows.tobytes():
            return self.K
        n, points = len(self.rows), self.place[rows]
        missing = np.count_nonzero(self.line[points] < 0)
        if missing * n > 2 * len(rows) ** 2 or (lines := self._lines(points)).min() < 0:
            return self.gram.block(rows)  # whole rows would cost far more, or do not fit
        return gather(self.K, lines, points)

    def times(self, rows: Array, columns: Array, beta: Array) -> Array:
        """K[rows, columns] @ beta."""
        lines = self._lines(self.place[columns])
        kept = lines >= 0
        out = combine(self.K, lines[kept], beta[kept])[self.place[rows]]
        return out if kept.all() else out + self.gram.times(rows, columns[~kept], beta[~kept])

    def cached(self, rows: Array) -> "Gram | RowCache":
        """Fewer rows use the same cache. If it has overflowed, they take over its memory."""
        if self.filled < len(self.K) or self.filled == len(self.rows):
            return self
        self.line[:], self.K, self.filled = -1, self.K[:0], 0
        return self.gram.cached(rows)

    def _lines(self, points: Array) -> Array:
        missing = distinct(points[self.line[points] < 0])[0][: len(self.K) - self.filled]
        if len(missing):
            start, self.filled = self.filled, self.filled + len(missing)
            self.gram.matrix(self.rows[missing], self.rows, out=self.K[start : self.filled])
            self.line[missing] = np.arange(start, self.filled)
        return self.line[points]


def gather(K: Array, rows: Array, columns: Array, out: Array | None = None) -> Array:
    """K[rows][:, columns]."""
    out = np.empty((len(rows), len(columns))) if out is None else out
    cores.share(lambda s: loops.gather(K, rows[s], columns, out[s]), _runs(K, rows))
    return out


def combine(K: Array, rows: Array, beta: Array) -> Array:
    """beta @ K[rows]."""
    runs = _runs(K, rows)
    sums = np.zeros((len(runs), K.shape[1]))
    cores.share(lambda r: loops.combine(K, rows[runs[r]], beta[runs[r]], sums[r]), range(len(runs)))
    return sums.sum(axis=0) if len(runs) > 1 else sums[0]


def _runs(K: Array, rows: Array) -> list[slice]:
    """Cut the rows into jobs, since two cores can read more memory than one."""
    length = 64 + 2**18 // K.shape[1]
    return [slice(start, start + length) for start in range(0, len(rows) or 1, length)]


def distinct(rows: Array) -> tuple[Array, Array | slice]:
    """The rows without repeats (regression lists each twice), and how to get them back."""
    if not np.count_nonzero(rows[1:] <= rows[:-1]):
        return rows, slice(None)
    present = np.zeros(rows.max() + 1, bool)
    present[rows] = True
    if np.count_nonzero(present) == len(rows):
        return rows, slice(None)
    found = present.nonzero()[0]
    place = np.empty(len(present), int)
    place[found] = np.arange(len(found))
    return found, place[rows]
