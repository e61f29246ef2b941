"""The dual problems of the five machines, each stated as the solver's one problem.

``C`` holds one upper bound for each point, which is how weights enter.
"""

import numpy as np

from svmkit.kernels import Array
from svmkit.solver import Problem
from svmkit.solver.problem import compiled


def classification(y: Array, C: Array) -> Problem:
    """Maximise Σαᵢ − ½‖w‖² over 0 ≤ αᵢ ≤ Cᵢ with Σαᵢyᵢ = 0 (chapter 7)."""
    n = len(y)
    return Problem(y, y, C, np.zeros(n), np.arange(n), np.zeros(n, int))


def nearest_points(y: Array, C: Array) -> Problem:
    """Maximise −½‖w‖² over 0 ≤ αᵢ ≤ Cᵢ, where the αᵢ of each class sum to 1.

    w joins the nearest points of the classes' convex hulls (chapter 5). Bounds of 2/(νn) shrink
    the hulls, and give the ν-classifier (chapter 11).
    """
    n, group = len(y), (y < 0).astype(int)
    start = fill(np.where(group, 0, C), 1.0) + fill(np.where(group, C, 0), 1.0)
    return Problem(y, np.zeros(n), C, start, np.arange(n), group, unit=min(1.0, C.sum() / n))


def one_class(C: Array) -> Problem:
    """Maximise −½‖w‖² over 0 ≤ αᵢ ≤ Cᵢ with Σαᵢ = 1. The bounds are 1/(νn) (chapter 11)."""
    return nearest_points(np.ones(len(C)), C)


def regression(y: Array, C: Array, epsilon: float) -> Problem:
    """Maximise Σβᵢyᵢ − εΣ(αᵢ + α̂ᵢ) − ½‖w‖², where βᵢ = αᵢ − α̂ᵢ sums to 0 (chapter 10).

    The n multipliers αᵢ come first, and then the n multipliers α̂ᵢ.
    """
    n = len(y)
    signs, row = np.repeat([1.0, -1.0], n), np.arange(2 * n) % n
    spread = np.abs(y - middle(y))
    unit = middle(spread[spread > 0]) if spread.any() else 1.0  # so that no outlier sets it
    target = y[row] - signs * epsilon
    return Problem(signs, target, C[row], np.zeros(2 * n), row, np.zeros(2 * n, int), unit)


def nu_regression(y: Array, C: Array, nu: float) -> Problem:
    """Regression without ε, where instead Σαᵢ = Σα̂ᵢ = ½νΣCᵢ (chapter 11)."""
    start = np.tile(fill(C, nu * C.sum() / 2), 2)
    return regression(y, C, 0.0)._replace(start=start, group=np.repeat([0, 1], len(y)))


@compiled
def fill(C: Array, total: float) -> Array:
    """Share out a total, filling the multipliers to their bounds one by one."""
    alpha, used = np.empty(len(C)), 0.0
    for i in range(len(C)):
        alpha[i], used = min(max(total - used, 0.0), C[i]), used + C[i]
    return alpha


def middle(values: Array) -> float:
    """A median that is one of the values."""
    return float(np.partition(values, len(values) // 2)[len(values) // 2])
