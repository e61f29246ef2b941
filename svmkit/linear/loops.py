"""The inner loops of the linear solver, compiled by Numba (chapter 13).

They stay in one file, because Numba's disk cache does not notice an edit to a function in another.
``rows`` is a matrix as three arrays: its values, their columns, and where each row starts. A dense
matrix lists no columns, so that one compiled version serves both kinds.
"""

from typing import Any

import numpy as np
from numba import njit

from svmkit.kernels import Array
from svmkit.solver.lanes import prefetch
from svmkit.solver.loops import Rows, regrouped

# Counting references to four arrays would take longer than the arithmetic on a short row.
options: Any = {"error_model": "numpy", "fastmath": {"reassoc", "contract"}, "_nrt": False}
uncounted = njit(cache=True, forceinline=True, **options)


@uncounted
def dot(rows: Rows, i: int, w: Array) -> float:
    """Return ⟨w, xᵢ⟩."""
    values, columns, starts = rows
    first, count, total = starts[i], starts[i + 1] - starts[i], 0.0
    if len(columns):
        for k in range(first, first + count):
            total += values[k] * w[columns[k]]
    else:
        for k in range(count):
            total += values[first + k] * w[k]
    return total


@uncounted
def add(rows: Rows, i: int, factor: float, w: Array) -> None:
    """Add a multiple of xᵢ to w."""
    values, columns, starts = rows
    first, count = starts[i], starts[i + 1] - starts[i]
    if len(columns):
        for k in range(first, first + count):
            w[columns[k]] += factor * values[k]
    else:
        for k in range(count):
            w[k] += factor * values[first + k]


@uncounted
def look_ahead(rows: Rows, table: Array, alpha: Array, active: Array, turn: int) -> None:
    """Send for what the coming turns will read. In a random order, memory cannot guess it."""
    values, columns, starts = rows
    if turn + 8 < len(active):  # in three stages, since each says where the next one is
        prefetch(table, table.shape[1] * active[turn + 8])
        prefetch(alpha, active[turn + 8])
        prefetch(starts, int(table[active[turn + 4], 3]))
        first = np.int64(starts[int(table[active[turn + 2], 3])])
        for line in range(8):
            prefetch(values, first + 8 * line)
        for line in range(4):
            prefetch(columns, first + 16 * line)


@regrouped
def combine(rows: Rows, beta: Array, d: int) -> Array:
    """Return Σ βᵢxᵢ, without visiting the many rows whose βᵢ is 0."""
    total = np.zeros(d)
    for i in range(len(beta)):
        if beta[i] != 0:
            add(rows, i, beta[i], total)
    return total


@regrouped
def scaled_rows(rows: Rows, chosen: Array, sigma: Array, mean: Array) -> Array:
    """Return the rows √σᵢ(xᵢ − mean), for the chosen i."""
    A = np.zeros((len(chosen), len(mean)))
    for j in range(len(chosen)):
        add(rows, chosen[j], 1.0, A[j])
        root = np.sqrt(sigma[chosen[j]])
        for k in range(len(mean)):
            A[j, k] = root * (A[j, k] - mean[k])
    return A


@regrouped
def add_outer_products(rows: Rows, chosen: Array, sigma: Array, H: Array) -> None:
    """Add the lower triangle of Σ σᵢxᵢxᵢᵀ, over the chosen rows of a sparse matrix, to H."""
    values, columns, starts = rows
    for j in range(len(chosen)):
        first, end = starts[chosen[j]], starts[chosen[j] + 1]
        for k in range(first, end):
            factor, column = sigma[j] * values[k], columns[k]
            for l in range(first, k + np.uint64(1)):
                H[column, columns[l]] += factor * values[l]


@regrouped
def gap_term(alpha: float, slack: float, C: float, squared: bool) -> float:
    """One multiplier's share of P − D, never negative. In classification, slack is 1 − yf(x)."""
    xi = max(slack, 0.0)
    if squared:
        return (2 * C * xi - alpha) ** 2 / (4 * C) + alpha * (xi - slack)
    return (C - alpha) * xi + alpha * (xi - slack)


@regrouped
def gap_terms(alpha: Array, slack: Array, C: Array, squared: bool) -> float:
    """Add up the shares of all the multipliers."""
    total = 0.0
    for i in range(len(alpha)):
        total += gap_term(alpha[i], slack[i], C[i], squared)
    return total


@regrouped
def sweep(
    rows: Rows, table: Array, squared: bool, active: Array, alpha: Array, u: Array,
    w_mean: float, mean_norm: float, b: float, s: float, rho: float, far: float,
) -> tuple[int, float, float, float]:  # fmt: skip
    """Maximise over each active multiplier in turn, updating α, u and s.

    ``w_mean`` is ⟨w, x̄⟩, ``mean_norm`` is ‖x̄‖², and ``along`` is ⟨xᵢ, x̄⟩. Return how many
    multipliers stay active, s, the sum of the gap terms that were met, and the steepest slope.
    """
    kept, gap, worst = 0, 0.0, 0.0
    for turn, i in enumerate(active):
        look_ahead(rows, table, alpha, active, turn)
        y, target, C = table[i, 0], table[i, 1], table[i, 2]
        row, along, curvature = int(table[i, 3]), table[i, 4], table[i, 5]
        score = dot(rows, row, u) - s * along - w_mean  # ⟨w, xᵢ − x̄⟩
        slack = y * (target - (score + b + rho * s))
        top, ridge = (np.inf, 0.5 / C) if squared else (C, 0.0)
        slope = slack - ridge * alpha[i]
        if (alpha[i] == 0 and slope < -far) or (alpha[i] == top and slope > far):
            continue  # shrinking: it is pressed hard against a bound, so set it aside
        active[kept] = i
        kept += 1
        new = min(max(alpha[i] + slope / (curvature + ridge), 0.0), top)
        if new != alpha[i]:
            gap, worst = gap + gap_term(alpha[i], slack, C, squared), max(worst, abs(slope))
            change = y * (new - alpha[i])
            add(rows, row, change, u)
            alpha[i], s, w_mean = new, s + change, w_mean + change * (along - mean_norm)
    return kept, s, gap, worst


@regrouped
def shuffle(order: Array, seed: int) -> None:
    """Shuffle in place, with Knuth's linear congruential generator: the same on every run."""
    for i in range(1, len(order)):
        seed = seed * 6364136223846793005 + 1442695040888963407
        j = ((seed >> 33) & 0x7FFFFFFF) * (i + 1) >> 31
        order[i], order[j] = order[j], order[i]


@regrouped
def line_search(
    slope: float, curvature: float, wish: Array, sigma: Array, top: Array, rise: Array
) -> float:
    """Find the t > 0 where slope + t·curvature = Σ riseᵢ·clip(wishᵢ − t·σᵢ·riseᵢ, 0, topᵢ).

    That is where the rounded objective is least along a line. Both sides are piecewise linear, so
    Newton's guess is soon right; one that leaves the bracket gives way to bisection.
    """
    t, low, high = 1.0, 0.0, np.inf
    for _ in range(100):
        first, second = slope + t * curvature, curvature
        for i in range(len(wish)):
            moved = wish[i] - t * sigma[i] * rise[i]
            alpha = min(max(moved, 0.0), top[i])
            first -= alpha * rise[i]
            second += sigma[i] * rise[i] ** 2 * (alpha == moved)
        low, high = (t, high) if first < 0 else (low, t)
        guess = t - first / second
        if first == 0 or abs(guess - t) <= 1e-3 * t:
            return guess if low <= guess <= high else t
        t = guess if low < guess < high else min((low + high) / 2, 4 * t)
    return low


@regrouped
def advance(
    t: float, rise: Array, slack: Array, wish: Array, sigma: Array, C: Array, squared: bool
) -> tuple[Array, float, float]:
    """Update ``slack`` and ``wish`` for a step of length t. Return α, its gap terms and the loss.

    Computing them afresh would lose the digits of a small slack, which σ then magnifies.
    """
    alpha, terms, loss = np.empty(len(C)), 0.0, 0.0
    for i in range(len(C)):
        slack[i] -= t * rise[i]
        wish[i] -= t * sigma[i] * rise[i]
        alpha[i] = min(max(wish[i], 0.0), np.inf if squared else C[i])
        terms += gap_term(alpha[i], slack[i], C[i], squared)
        loss += C[i] * max(slack[i], 0.0) * (slack[i] if squared else 1.0)
    return alpha, terms, loss
