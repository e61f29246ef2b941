"""The step on all the free multipliers at once (chapter 9).

Pair steps crawl along a narrow valley. Newton's step goes straight to its far end.
"""

import numpy as np
from scipy.linalg.lapack import dpotrf, dtrtri

from svmkit.kernels import Array
from svmkit.solver.problem import Problem, compiled, is_free
from svmkit.solver.stored import combine, gather


def free_step(K: Array, problem: Problem, alpha: Array, E: Array) -> float:
    """Maximise the dual over the free multipliers, updating α and E. Return what that cost.

    Under a kernel of low rank most of them end on a bound. So they join in batches, which
    keeps the matrices small.
    """
    waiting, free, cost = np.flatnonzero(is_free(problem, alpha)), np.arange(0), 0.0
    while len(waiting):
        batch = max(96, 2 * len(free))
        free, waiting = np.concatenate([free, waiting[:batch]]), waiting[batch:]
        m, y, C, new = len(free), problem.y[free], problem.C[free], alpha[free]
        H = gather(K, free, free)
        limit = 2 + 10**8 // m**2  # Ctrl-C is not heard until compiled code returns
        moves = newton(H, inverse_root(H), y, C, problem.group[free], new, E[free], limit)
        E += combine(K, free, y * (new - alpha[free]))
        alpha[free] = new
        free, cost = free[(new > 0) & (new < C)], cost + m * m * (moves + m / 40)
    return cost


def inverse_root(H: Array) -> Array:
    """An S with SᵀS = H⁻¹, after adding to H's diagonal as little as makes that possible.

    Where H is singular the dual is a ramp. S is huge along it, so the step runs to a bound.
    """
    diagonal = np.abs(H.diagonal())
    diagonal = np.maximum(diagonal, np.sort(diagonal)[len(H) // 2] or np.abs(H).max() or 1)
    for ridge in 1e-14, 1e-12, 1e-9, 1e-6, 1e-3, 1:
        ridged = H.copy()
        ridged.flat[:: len(H) + 1] += ridge * diagonal
        R, failed = dpotrf(ridged.T, overwrite_a=True)
        if not failed:
            return dtrtri(R, overwrite_c=True)[0].T
    return np.eye(len(H))  # far from semidefinite: follow the gradient


@compiled
def newton(
    H: Array, S: Array, y: Array, C: Array, group: Array, alpha: Array, E: Array, limit: int
) -> int:
    """Move αy along −SᵀSE. Whatever meets a bound stays there, and the rest go on. Count moves."""
    m = len(y)
    members, moving = np.zeros((2, m)), np.ones(m)
    for i in range(m):
        members[group[i], i] = 1.0
    for g in range(2):
        forbid(S, members[g])
    for moves in range(1, limit):
        level(E, members)  # what the errors have in common belongs to b
        direction = (S @ E) @ S
        for i in range(m):
            direction[i] *= -moving[i]
        level(direction, members)  # keep the sums to the last digit, however rough S is
        bend = H @ direction
        length, stopped = line_search(y, C, alpha, direction, -(E @ direction), bend @ direction)
        for i in range(m):
            E[i] += length * bend[i]
        if stopped < 0:
            return moves
        axis = np.zeros(m)
        axis[stopped], moving[stopped], members[group[stopped], stopped] = 1.0, 0.0, 0.0
        forbid(S, axis)
    return limit


@compiled
def line_search(
    y: Array, C: Array, alpha: Array, direction: Array, slope: float, curvature: float
) -> tuple[float, int]:
    """Move α to the best point on a line. Return how far, and whose bound stopped it, or −1."""
    length, stopped = slope / curvature if curvature > 0 else np.inf, -1
    for i in range(len(y)):
        rate = y[i] * direction[i]
        room = (C[i] - alpha[i] if rate > 0 else alpha[i]) / abs(rate)
        if room < length:
            length, stopped = room, i
    if not (slope > 0 and length < np.inf):
        return 0.0, -1
    for i in range(len(y)):
        alpha[i] = min(max(alpha[i] + length * y[i] * direction[i], 0.0), C[i])
    if stopped >= 0:
        alpha[stopped] = C[stopped] if y[stopped] * direction[stopped] > 0 else 0.0
    return length, stopped


@compiled
def forbid(S: Array, p: Array) -> None:
    """Change S so that every direction that it makes is perpendicular to p."""
    v = S @ p
    u, square = v @ S, v @ v
    for i in range(len(v) if square > 1e-300 else 0):
        weight = v[i] / square
        for j in range(len(u)):
            S[i, j] -= weight * u[j]


@compiled
def level(v: Array, members: Array) -> None:
    """Take from the members of each group their mean."""
    for g in range(2):
        mean = v @ members[g] / max(members[g] @ members[g], 1.0)
        for i in range(len(v)):
            v[i] -= mean * members[g, i]
