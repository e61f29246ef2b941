"""The one problem that the solver solves, and the tests of an answer to it (chapter 9)."""

from typing import NamedTuple

import numpy as np
from numba import njit

from svmkit.kernels import Array

compiled = njit(cache=True, nogil=True, error_model="numpy")


class Problem(NamedTuple):
    """Maximise Σ αᵢyᵢtᵢ − ½ ΣΣ αᵢαⱼyᵢyⱼKᵢⱼ over 0 ≤ αᵢ ≤ Cᵢ, keeping Σ αᵢyᵢ in each group.

    Each array has one entry per multiplier. The solver works with the errors
    Eᵢ = Σⱼ αⱼyⱼKᵢⱼ − tᵢ, which leave out b.
    """

    y: Array  #: signs, ±1.0
    target: Array  #: tᵢ, the score that puts the point on its margin; yᵢ in classification
    C: Array  #: upper bounds
    start: Array  #: feasible multipliers, which also fix the sum in each group
    row: Array  #: the row of the Gram matrix that each multiplier belongs to
    group: Array  #: 0, or in the ν-machines 0 and 1
    unit: float = 1.0  #: the size of a score, which ``tol`` is a fraction of

    def take(self, chosen: Array) -> "Problem":
        """The problem in the chosen multipliers alone."""
        y, target, C, start, row, group, unit = self
        return Problem(
            y[chosen], target[chosen], C[chosen], start[chosen], row[chosen], group[chosen], unit
        )


def is_free(problem: Problem, alpha: Array) -> Array:
    """Mark the multipliers that are strictly between their bounds."""
    return (alpha > 0) & (alpha < problem.C)


def cancel_twins(problem: Problem, alpha: Array) -> None:
    """In regression, take from αᵢ and α̂ᵢ what they share, which adds nothing to w."""
    order = alpha.nonzero()[0]
    order = order[problem.row[order].argsort(kind="stable")]
    rows = problem.row[order]
    twins = (rows[:-1] == rows[1:]).nonzero()[0]
    if len(twins):
        i, j = order[twins], order[twins + 1]
        opposed = (problem.group[i] == problem.group[j]) & (problem.y[i] != problem.y[j])
        common = np.minimum(alpha[i], alpha[j]) * opposed
        alpha[i] -= common
        alpha[j] -= common


@compiled
def demands(problem: Problem, alpha: Array, E: Array) -> tuple[Array, Array]:
    """The least and the greatest b that each point's KKT condition allows."""
    least, greatest = np.empty(len(E)), np.empty(len(E))
    for i in range(len(E)):
        grow, shrink, positive = alpha[i] < problem.C[i], alpha[i] > 0, problem.y[i] > 0
        # If αᵢyᵢ can rise, the score must not be too low: Eᵢ + b ≥ 0. Likewise if it can fall.
        least[i] = -E[i] if (grow if positive else shrink) else -np.inf
        greatest[i] = -E[i] if (shrink if positive else grow) else np.inf
    return least, greatest


@compiled
def thresholds(group: Array, least: Array, greatest: Array) -> tuple[Array, Array, float]:
    """The two thresholds of each group, and how far they cross. At the optimum b_low ≤ b_high."""
    b_low, b_high, groups = np.empty(2), np.empty(2), 1
    b_low[0] = b_low[1] = -np.inf
    b_high[0] = b_high[1] = np.inf
    for i, g in enumerate(group):
        if least[i] > b_low[g]:
            b_low[g] = least[i]
        if greatest[i] < b_high[g]:
            b_high[g] = greatest[i]
        groups = max(groups, g + 1)
    return b_low[:groups], b_high[:groups], max(b_low[0] - b_high[0], b_low[1] - b_high[1])


@compiled
def unsettled(group: Array, least: Array, greatest: Array, b_low: Array, b_high: Array) -> Array:
    """List the points that may be in a violating pair. The rest suit every b between thresholds."""
    found, count = np.empty(len(group), np.int64), 0
    for i, g in enumerate(group):
        found[count] = i
        count += (least[i] >= b_high[g]) | (greatest[i] <= b_low[g])
    return found[:count]


@compiled
def intercepts(problem: Problem, alpha: Array, E: Array, b_low: Array, b_high: Array) -> Array:
    """Each group's b: the mean over its free multipliers, or else the middle of its interval."""
    b = np.empty(len(b_low))
    for g in range(len(b)):
        total, votes = 0.0, 0
        for i in range(len(E)):
            if 0 < alpha[i] < problem.C[i] and problem.group[i] == g:
                total, votes = total - E[i], votes + 1
        low, high = b_low[g], b_high[g]
        middle = high if low == -np.inf else low if high == np.inf else (low + high) / 2
        b[g] = total / votes if votes else middle
    return b


def objective(problem: Problem, alpha: Array, E: Array) -> float:
    """The dual objective D."""
    return float((alpha * problem.y) @ (problem.target - E)) / 2


@compiled
def duality_gap(problem: Problem, alpha: Array, E: Array, b: Array) -> float:
    """P − D, by the gap identity of chapter 7: a sum of terms that cannot be negative."""
    gap = 0.0
    for i, g in enumerate(problem.group):
        excess = problem.y[i] * (E[i] + b[g])  # in classification, yᵢf(xᵢ) − 1
        gap += excess * (alpha[i] - problem.C[i] if excess < 0 else alpha[i])
    return gap


@compiled
def certify_each(joined: Problem, starts: Array, alpha: Array, E: Array) -> tuple[Array, ...]:
    """For some problems laid end to end: b, the gap, and the violation."""
    b, table = np.empty((len(starts) - 1, 2)), np.empty((2, len(starts) - 1))
    for p in range(len(b)):
        s, (y, target, C, start, row, group, unit) = slice(starts[p], starts[p + 1]), joined
        problem = Problem(y[s], target[s], C[s], start[s], row[s], group[s], unit)
        least, greatest = demands(problem, alpha[s], E[s])
        b_low, b_high, table[1, p] = thresholds(problem.group, least, greatest)
        own = intercepts(problem, alpha[s], E[s], b_low, b_high)
        b[p, 0], b[p, 1], table[0, p] = own[0], own[-1], duality_gap(problem, alpha[s], E[s], own)
    return b, table[0], table[1]
