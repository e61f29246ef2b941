"""Sequential minimal optimisation, compiled by Numba (chapters 8 and 9).

Compiled functions that call each other stay in this file, because Numba's disk cache does not
notice an edit to a function in another one.
"""

import numpy as np
from numba import njit

from svmkit.kernels import Array
from svmkit.solver.problem import Problem

# These make no arrays, so Numba need not count references, which is slow beside a short loop.
uncounted = njit(cache=True, nogil=True, error_model="numpy", _nrt=False)  # type: ignore[call-overload]


@njit(cache=True, nogil=True)
def pair_step(
    alpha1: float, alpha2: float, y1: float, y2: float,
    E1: float, E2: float, eta: float, C1: float, C2: float,
) -> tuple[float, float]:  # fmt: skip
    """Maximise the dual over α₁ in [0, C₁] and α₂ in [0, C₂], keeping y₁α₁ + y₂α₂ fixed."""
    sign = y1 * y2
    # As α₂ moves, α₁ follows. It reaches 0 and C₁ at these two values of α₂.
    empties = alpha2 + sign * alpha1
    fills = alpha2 - sign * (C1 - alpha1)
    L = max(0, min(empties, fills))
    H = min(C2, max(empties, fills))

    slope = y2 * (E1 - E2)
    if eta > 0:  # a parabola with a top: go there, or as near as the box allows
        new2 = min(max(alpha2 + slope / eta, L), H)
    elif eta < 0:  # a parabola with a bottom: the end farther from it is higher
        new2 = H if 2 * (alpha2 + slope / eta) < L + H else L
    else:  # a straight line: go uphill to the end
        new2 = H if slope > 0 else L if slope < 0 else alpha2

    # Name a bound that α₁ has reached, so that rounding cannot leave it a hair away.
    if new2 == empties:
        return 0, new2
    if new2 == fills:
        return C1, new2
    return min(alpha1 + sign * (alpha2 - new2), C1), new2


@uncounted
def select_pair(
    K: Array, diagonal: Array, E: Array, rise: Array, fall: Array, tol: float, score: Array
) -> tuple[int, int, float]:
    """Choose a pair by second-order selection. Return it and its gain, or 0 if none violates.

    ``rise`` and ``fall`` are 0 where αᵢyᵢ can move that way, and infinite elsewhere, so that the
    loops need no branches. ``score`` is room to work in.
    """
    for t in range(len(E)):
        score[t] = -E[t] - rise[t]
    i = argmax(score)  # of those that can rise, the one whose score is furthest too low
    lowest, violators = -score[i], 0
    for t in range(len(E)):
        slope = E[t] - fall[t] - lowest
        eta = max(diagonal[i] + diagonal[t] - 2 * K[i, t], 1e-150)
        # Twice the gain of an unclipped step. Over η = 0, a mere rounding error would win.
        score[t] = slope * slope / eta if slope > tol / 16 else 0.0
        violators += slope > tol
    j = argmax(score)
    return i, j, score[j] if violators else 0.0


@njit(cache=True, nogil=True)
def smo(
    K: Array, y: Array, C: Array, group: Array, alpha: Array, E: Array, tol: float, limit: int
) -> int:
    """Take pair steps, updating α and E, until no pair violates by ``tol``. Count the steps."""
    n, groups = len(y), 1
    diagonal, score, rise, fall = np.empty(n), np.empty(n), np.empty((2, n)), np.empty((2, n))
    for t in range(n):
        diagonal[t], groups = K[t, t], max(groups, group[t] + 1)
        mark(rise, fall, t, group[t], alpha[t], y[t], C[t])
    for step in range(limit):
        i, j, best = 0, 0, 0.0
        for g in range(groups):  # a pair keeps the sums only if both are in one group
            first, second, gain = select_pair(K, diagonal, E, rise[g], fall[g], tol, score)
            if gain > best:
                i, j, best = first, second, gain
        if best == 0:
            return step
        if alpha[i] < alpha[j]:  # the step is computed on αⱼ, and the smaller has finer digits
            i, j = j, i
        eta = diagonal[i] + diagonal[j] - 2 * K[i, j]
        new_i, new_j = pair_step(alpha[i], alpha[j], y[i], y[j], E[i], E[j], eta, C[i], C[j])
        change_i, change_j = y[i] * (new_i - alpha[i]), y[j] * (new_j - alpha[j])
        if change_i == 0 and change_j == 0:  # the step is lost in rounding
            return step
        for t in range(n):
            E[t] += change_i * K[i, t] + change_j * K[j, t]
        alpha[i], alpha[j] = new_i, new_j
        mark(rise, fall, i, group[i], new_i, y[i], C[i])
        mark(rise, fall, j, group[j], new_j, y[j], C[j])
    return limit


@njit(cache=True, nogil=True)
def smo_each(
    K: Array, joined: Problem, starts: Array, alpha: Array, E: Array, tol: float, steps: Array,
    chosen: Array,
) -> None:  # fmt: skip
    """Run ``smo`` on the chosen ones of some problems laid end to end. E begins as −target."""
    for p in chosen:
        own, n = slice(starts[p], starts[p + 1]), starts[p + 1] - starts[p]
        y, row, held, errors = joined.y[own], joined.row[own], alpha[own], E[own]
        block = np.empty((n, n))
        for i in range(n):
            line = K[row[i]]
            for j in range(n):
                block[i, j] = line[np.uint64(row[j])]
            for j in range(n if held[i] else 0):
                errors[j] += held[i] * y[i] * block[i, j]
        steps[p] = smo(block, y, joined.C[own], joined.group[own], held, errors, tol, 1500 + n)


@uncounted
def mark(rise: Array, fall: Array, t: int, g: int, alpha: float, y: float, C: float) -> None:
    """Record which ways αy can move for multiplier t, which belongs to group g."""
    grow, shrink = 0.0 if alpha < C else np.inf, 0.0 if alpha > 0 else np.inf
    rise[g, t], fall[g, t] = (grow, shrink) if y > 0 else (shrink, grow)
    rise[1 - g, t] = fall[1 - g, t] = np.inf


@uncounted
def argmax(values: Array) -> int:
    """The position of the first largest value.

    The compiler searches integers several at a time, but floats only one by one. So compare
    the floats' bits, which are in the same order once those of negative numbers are flipped.
    """
    bits, n = values.view(np.int64), len(values)
    top = -(2**63)
    for t in range(n):
        top = max(top, bits[t] ^ ((bits[t] >> 63) & (2**63 - 1)))
    top ^= (top >> 63) & (2**63 - 1)
    first = n
    for t in range(n):
        first = min(first, t if bits[t] == top else n)
    return first
