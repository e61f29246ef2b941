"""The linear problem, and the certificate of an answer to it (chapter 13)."""

from typing import Any, NamedTuple

import numpy as np

from svmkit.kernels import Array
from svmkit.linear import loops
from svmkit.solver import Problem
from svmkit.solver.loops import as_rows, squared_norms


class Answer(NamedTuple):
    """A plane and multipliers, with the gap between them."""

    w: Array
    b: float
    alpha: Array
    objective: float  #: D
    gap: float  #: P − D
    certified: bool = True  #: if not, α may be infeasible, and the two numbers are estimates


class LinearProblem:
    """Minimise ½‖w‖² + Σ Cᵢξᵢ, where ξᵢ = max(0, yᵢ(tᵢ − f(xᵢ))) and tᵢ is a target.

    The dual is the kernel solver's: maximise Σ αᵢyᵢtᵢ − ½‖w(α)‖² over 0 ≤ αᵢ ≤ Cᵢ with
    Σ αᵢyᵢ = 0. In classification tᵢ = yᵢ. A regression lists every row twice, once for each edge
    of the tube. If ξᵢ is ``squared``, αᵢ has no upper bound and the dual loses Σ αᵢ²/4Cᵢ.
    """

    def __init__(self, X: Any, dual: Problem, squared: bool) -> None:
        self.X, self.rows, self.squared = X, as_rows(X), squared
        self.y, self.target, self.C = dual.y, dual.target, dual.C
        self.top = np.full(len(self.y), np.inf) if squared else self.C
        self.norms = squared_norms(self.rows)
        if not max(self.norms.max(), np.abs(self.target).max(), self.C.max()) < 1e60:
            raise ValueError("X, y or C is so large that the objective would overflow: scale it.")
        #: The best model that ignores the features. As its D is 0, its gap is its P.
        self.flat = self.certify(np.zeros(X.shape[1]), np.zeros(len(self.y)))

    def per_row(self, values: Array) -> Array:
        """Add up the values that belong to each row of X."""
        n = self.X.shape[0]
        return values if len(values) == n else values[:n] + values[n:]

    def per_multiplier(self, values: Array) -> Array:
        """Give each multiplier the value of its row."""
        return values if len(values) == len(self.y) else np.concatenate([values, values])

    def weights(self, alpha: Array) -> Array:
        """Return w(α) = Σ αᵢyᵢxᵢ."""
        return loops.combine(self.rows, self.per_row(alpha * self.y), self.X.shape[1])

    def scores(self, w: Array) -> Array:
        """Return ⟨w, xᵢ⟩ for each multiplier."""
        return self.per_multiplier(self.X @ w) if w.any() else np.zeros(len(self.y))

    def certify(self, w: Array, alpha: Array, b: float | None = None) -> Answer:
        """Make α feasible and measure its gap to the plane, which by default takes the best b."""
        y = self.y
        # Only a feasible α bounds the optimum, so scale the heavier class down to the lighter.
        if excess := alpha @ y:
            heavier = y * excess > 0
            alpha = alpha * (1 - heavier * min(1, abs(excess) / (alpha @ heavier)))
        kinks = self.target - self.scores(w)
        b = self.intercept(kinks) if b is None else b
        v = self.weights(alpha)
        D = (alpha * y) @ self.target - v @ v / 2
        if self.squared:
            D -= alpha @ (alpha / self.C) / 4
        # Chapter 7's identity gives the gap without subtracting two nearly equal numbers.
        terms = loops.gap_terms(alpha, y * (kinks - b), self.C, self.squared)
        return Answer(w, b, alpha, D, (w - v) @ (w - v) / 2 + terms)

    def intercept(self, kinks: Array) -> float:
        """Return the b of least loss, given the b that puts each point on its margin."""
        if not self.squared and self.C.min() == self.C.max():  # the rule below, but much quicker
            positives = np.count_nonzero(self.y > 0)
            return float(np.sort(kinks)[positives - 1 : positives + 1].sum() / 2)
        order = np.argsort(kinks)
        kinks, C, y = kinks[order], self.C[order], self.y[order]
        positive = C * (y > 0)
        if self.squared and kinks[y > 0].max() > kinks[y < 0].min():
            curvature = positive.sum() - np.cumsum(C * y)  # from each kink to the next
            gained = np.cumsum(np.append(0, curvature[:-1] * np.diff(kinks)))
            return float(np.interp(positive @ (kinks - kinks[0]), gained, kinks))
        # The slope starts at −Σ Cᵢ over the positive points and gains Cᵢ at each kink. If it
        # rests at 0 between two kinks, take the middle, as the kernel solver does.
        level = positive.sum() * np.array([1 - 1e-11, 1 + 1e-11])
        return float(kinks.take(np.searchsorted(np.cumsum(C), level), mode="clip").mean())

    def goal(self, D: float, tol: float) -> float:
        """Return the gap to stop at: ``tol`` times D, or less if the features gain little.

        With a rare class, a small C or a wild target, even w = 0 is within 0.1% of the optimum.
        So the gap must also be small beside what the best plane gains over the flat one.
        """
        return max(tol * min(D, 10 * (self.flat.gap - D)), min(tol, 1e-11) * D, 0)

    def cushion(self, alpha: Array, goal: float) -> float:
        """Return how far beyond the margin to aim, at the price of a quarter of the goal.

        Falling short of the margin adds Cᵢ − αᵢ to the gap for each unit, and overshooting only
        αᵢ. When the margin is nearly hard, it is far cheaper to err on the safe side.
        """
        if self.squared or not alpha.any():
            return 0.0
        room = abs(self.per_row(self.y * self.target)[0]) / 2  # in a regression, ε
        return min(room, goal / (4 * alpha.sum()))
