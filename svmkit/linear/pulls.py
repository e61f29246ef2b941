"""Subgradient steps that remember each point's pull (chapter 13).

A pull that is 0 or 1 at each visit makes a noisy subgradient, and noise forces the rate down to 0.
Here the pull, kept as αᵢ = Cᵢaᵢ, moves only part of the way. The weights step along the total
u = Σ αᵢyᵢxᵢ of all the pulls, whose noise dies out, so the rate need not fall. The αᵢ are also
multipliers, so they bound the optimum. This is a primal-dual coordinate method, after Alacaoglu,
Fercoq and Cevher, "Random extrapolation for primal-dual coordinate descent" (2020).
"""

from typing import Any

import numpy as np
from scipy import sparse

from svmkit import duals
from svmkit.estimators.rows import shifted
from svmkit.kernels import Array
from svmkit.linear.loops import shuffle
from svmkit.linear.problem import LinearProblem
from svmkit.linear.solve import Solution
from svmkit.solver.loops import Rows, as_rows, regrouped, squared_norms


@regrouped
def sweep(
    rows: Rows, y: Array, C: Array, order: Array, alpha: Array, sigma: Array,
    w: Array, u: Array, rate: Array, tau: Array, l1: bool, b: float, rate_b: float,
) -> float:  # fmt: skip
    """Visit the rows in order, updating α, w and u in place, and return b.

    A weight steps only in the rows that store its feature, by ``tau`` each time and by ``rate`` in
    the whole sweep. So a visit costs no more than the row is long.
    """
    values, columns, starts = rows
    imbalance, tau_b, shrink = np.sum(alpha * y), rate_b / len(y), 1 / (1 + tau)
    for i in order:
        first, count = starts[i], starts[i + 1] - starts[i]
        b += tau_b * imbalance
        score = b
        for j in range(count):
            k = np.uint64(columns[first + j]) if len(columns) else j
            v = w[k] + tau[k] * u[k]
            w[k] = v - min(max(v, -tau[k]), tau[k]) if l1 else v * shrink[k]
            score += w[k] * values[first + j]
        new = min(max(alpha[i] + sigma[i] * (1 - y[i] * score), 0.0), C[i])
        if new != alpha[i]:
            change = y[i] * (new - alpha[i])
            # A change of pull also acts at once, which damps the swing between w and α.
            alpha[i], imbalance, b = new, imbalance + change, b + rate_b * change
            for j in range(count):
                k = np.uint64(columns[first + j]) if len(columns) else j
                u[k] += change * values[first + j]
                w[k] += change * values[first + j] * rate[k]
    return b


def bounds(
    problem: LinearProblem, w: Array, alpha: Array, l1: bool, free_b: bool
) -> tuple[float, float, float]:
    """Return the best b for w, the objective P there, and a number D that no plane can beat."""
    b = 0.0
    if free_b:
        _, b, alpha, *_ = problem.certify(w, alpha)  # which also makes Σ αᵢyᵢ = 0
    loss = problem.C @ np.maximum(0, 1 - problem.y * (problem.scores(w) + b))
    u, total = problem.weights(alpha), alpha.sum()
    if l1:  # the dual maximises Σαᵢ while no entry of u passes ±1, so scale α until none does
        return b, np.abs(w).sum() + loss, total / max(1, np.abs(u).max())
    factor = total / (u @ u) if u @ u > total else 1.0  # the best multiple of α, up to 1
    return b, w @ w / 2 + loss, factor * total - factor**2 * (u @ u) / 2


def measure(X: Any, C: Array, free_b: bool) -> tuple[Any, Array, Any, Array, Array]:
    """Centre X. Return it, the centre, its squares, and each feature's count and squared unit."""
    n, d = X.shape
    visits = np.bincount(X.indices, minlength=d).clip(1) if sparse.issparse(X) else np.full(d, n)
    # A wild row must not set the centre and the units for all the others.
    norms = squared_norms(as_rows(X))
    trust = 1 / np.maximum(1, norms / (10 * np.quantile(norms, 0.99, method="lower") or np.inf))
    centre = (C * trust) @ X / (C @ trust) * free_b
    centre[visits <= n / 2] = 0  # or a sparse matrix would fill in
    X = shifted(X, centre)
    squares = X.power(2) if sparse.issparse(X) else X * X
    unit = trust @ squares / np.sqrt(visits)  # a rare feature counts as smaller, but not in full
    unit[unit < 1e-100] = 1
    return X, centre, squares, visits, unit * (trust @ (squares @ (1 / unit)) / n or 1)


def remember_pulls(
    X: Any, y: Array, C: Array, l1: bool, free_b: bool, tol: float, passes: int, rng: Any
) -> Solution:
    """Sweep in rounds until the gap is small enough, and return the best plane that was met."""
    n, d = X.shape
    if passes < 0:  # a small set can afford many more passes than a large one
        passes = max(2000, 2 * 10**9 // (X.size + 10 * n + 10_000))
    X, centre, squares, visits, unit = measure(X, C, free_b)
    problem, pace = LinearProblem(X, duals.classification(y, C), squared=False), 1 / C.mean()
    w, u, alpha, order, b = np.zeros(d), np.zeros(d), np.zeros(n), np.arange(n), 0.0
    done, best_w, best_b, least, floor = 0, w, b, np.inf, 0.0
    while done < passes:
        rate = 1 / (unit / pace + (not l1))  # under L2, a rate of 1 takes w straight to u
        reach = squares @ rate  # how far a row's own pull moves its score
        rate_b = 0.1 * pace
        sigma, sweeps = 0.95 / (reach + rate_b), min(max(3, done // 4), passes - done)
        old_w, old_b, old_alpha, mean_w, mean_alpha = w.copy(), b, alpha.copy(), 0 * w, 0 * alpha
        for _ in range(sweeps):
            shuffle(order, rng.integers(2**62))
            b = sweep(
                problem.rows, y, C, order, alpha, sigma,
                w, u, rate, rate / visits, l1, b, rate_b * free_b,
            )  # fmt: skip
            mean_w, mean_alpha, done = mean_w + w / sweeps, mean_alpha + alpha / sweeps, done + 1
        # A weight that a whole sweep's step would take to 0 is only being jostled off it.
        kept = np.abs(mean_w + rate * problem.weights(mean_alpha)) > rate if l1 else True
        for plane, pulls in (mean_w * kept, mean_alpha), (w * kept, alpha):
            intercept, P, D = bounds(problem, plane, pulls, l1, free_b)
            floor = max(floor, D)
            if least > P:
                best_w, best_b, least = plane, intercept - plane @ centre, P
        gap = max(0, least - floor)
        if gap <= (problem.goal(floor, tol) if free_b else tol * floor):
            break
        # Shift the pace towards the side, weights or pulls, that has had further to go.
        moved_w = (mean_w - old_w) ** 2 @ (1 / rate) + (b - old_b) ** 2 / rate_b
        moved_alpha = (mean_alpha - old_alpha) ** 2 @ (1 / sigma)
        pace *= np.clip(2 * moved_w / moved_alpha, 0.01, 100) ** 0.25 if moved_alpha else 2
    return Solution(best_w, best_b, np.empty(0), floor, gap, gap <= tol * floor, done)
