"""When to stop: tighten the tolerance until the duality gap vouches for the answer (chapter 9)."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from svmkit.kernels import Array
from svmkit.solver.blocks import EPSILON, FEW, Search, check_finite, improve, rounding_error
from svmkit.solver.gram import AnyGram, Gram
from svmkit.solver.problem import (
    Problem,
    demands,
    duality_gap,
    intercepts,
    is_free,
    objective,
    thresholds,
)
from svmkit.solver.stored import distinct
from svmkit.solver.threads import cores

SMALL = 512  # a problem of this size is one block
EXACT = 1e-12  # a violation, relative to the scores, that no printed result can show
HAIR = 1e-12  # a multiplier so near a bound, for its size, belongs on it
UNSEEN = 1e-8  # rounding that can move the gap by this fraction of D is too little to matter
AIM, PROMISE = 0.005, 0.01  # relative gaps: where the solver stops, and what counts as converged


class Solution(NamedTuple):
    """Multipliers, with their certificate and the work that they took."""

    alpha: Array  #: the multipliers
    E: Array  #: the errors, without b
    b: Array  #: one intercept for each group
    objective: float  #: D
    gap: float  #: P − D
    violation: float  #: how far the two thresholds cross
    noise: float = 0.0  #: the rounding error to expect in a score
    converged: bool = False  #: whether the gap is at most 1% of D
    steps: int = 0  #: pair steps
    blocks: int = 0  #: blocks solved
    kernel_values: int = 0  #: computed, and not found in the cache

    def within(self, fraction: float) -> bool:
        """Whether the gap is at most this fraction of the objective."""
        return self.gap <= fraction * abs(self.objective)


def solve(
    problem: Problem, gram: Gram, tol: float = 1e-3, *, max_iter: int = -1, shrinking: bool = True,
    free_steps: bool = True, exact: bool = True, block_size: int | None = None, reach: float = 0.0,
    show: Callable[[float], None] | None = None,
) -> Solution:  # fmt: skip
    """Solve a dual problem, beginning at ``problem.start``.

    ``max_iter`` limits the pair steps. ``block_size`` fixes what the solver otherwise adapts.
    ``exact`` goes on to the last digit if few multipliers are free. Without ``free_steps`` there
    are pair steps alone, and no such finish. ``reach`` is how far the origin of a linear model will
    be moved afterwards, which costs its scores some digits. ``show`` is told the relative gap as
    it closes.

    >>> from svmkit.duals import classification
    >>> from svmkit.solver import Kernel
    >>> X, y = np.array([[3.0, 3], [4, 3], [1, 1]]), np.array([1.0, 1, -1])
    >>> solution = solve(classification(y, C=np.ones(3)), Gram(Kernel("linear"), X))
    >>> solution.alpha, solution.b, solution.steps
    (array([0.25, 0.  , 0.25]), array([-2.]), 1)
    """
    n, before, view = len(problem.y), gram.computed, gram.cached(problem.row)
    # Large blocks need fewer rounds, but waste more kernel values unless those are kept.
    size = min(max(n // 8, 192), SMALL) if view is gram and n > SMALL else SMALL
    search = Search(
        size=block_size or size,
        largest=block_size or min(max(gram.room // 2, 512), 2048),
        max_steps=max_iter if max_iter >= 0 else np.inf,
        max_effort=np.inf if max_iter >= 0 else 200_000 + 2000 * n,
        shrinking=shrinking,
        free_steps=free_steps,
        twins=len(distinct(problem.row)[0]) < n,
    )

    def watch(part: Problem, alpha: Array, E: Array) -> None:
        if show and part is problem:  # a shrunken problem does not know the whole gap
            now = certify(problem, alpha, E)
            show(min(1, now.gap / (abs(now.objective) + now.gap or 1)))

    search.watch = watch if show else None
    with cores.borrowed(), np.errstate(all="ignore"):  # overflow gets an error of its own
        solution = tighten(problem, view, search, tol, free_steps and exact)
        solution = allow_for_rounding(problem, view, search, solution, reach)
        watch(problem, solution.alpha, solution.E)
    cut_short = search.steps >= search.max_steps and solution.violation > tol * problem.unit
    return solution._replace(
        converged=solution.within(PROMISE) and not cut_short,
        steps=search.steps,
        blocks=search.blocks,
        kernel_values=gram.computed - before,
    )


def tighten(problem: Problem, gram: AnyGram, search: Search, tol: float, exact: bool) -> Solution:
    """Solve to ``tol``, and go on if the gap is still open or an ``exact`` answer is in reach."""
    alpha = problem.start.copy()
    E = -problem.target.astype(float)
    if np.count_nonzero(alpha):
        E = errors(problem, gram, alpha)
        search.scale = np.abs(gram.block(problem.row[alpha > 0][:8])).max()
        search.drift = rounding_error(problem, alpha, search.scale)
    goal = tol * problem.unit
    if exact and len(alpha) <= SMALL:  # a second round would cost more than this
        goal = EXACT / 100 * problem.unit
        search.patience = 30 + len(alpha) if len(alpha) > 128 else 400  # short steps cost little
    while True:
        improve(search, problem, gram, alpha, E, goal)
        noise = rounding_error(problem, alpha, search.scale)
        if search.drift > 1000 * noise:  # E still carries the rounding of far larger terms
            E, search.drift, search.floor, search.idle = errors(problem, gram, alpha), 0, noise, 0
        now = certify(problem, alpha, E)._replace(noise=noise)
        unit = problem.unit
        if not np.count_nonzero(problem.target):  # nothing sets the scores' size, so measure it
            unit = min(unit, mean_margin(now))
            if unit <= 100 * noise:
                return now
        if search.spent() or now.violation <= search.floor:
            return now
        few = exact and np.count_nonzero(is_free(problem, alpha)) <= FEW
        if few and now.violation > EXACT * unit:
            search.patience, search.credit = 1, max(search.credit, 0)
            goal = EXACT * unit
        elif now.violation > tol * unit:
            goal = max(tol * unit, now.violation / 1e3)
        elif not now.within(AIM):  # the gap falls roughly in step with the violation
            goal = now.violation * min(0.5, max(1e-3, AIM / 2 * abs(now.objective) / now.gap))
        else:
            return now


def allow_for_rounding(
    problem: Problem, gram: AnyGram, search: Search, now: Solution, reach: float
) -> Solution:
    """Make sure that neither the answer nor its certificate is an accident of rounding."""
    noise, w_squared = now.noise, abs((now.alpha * problem.y) @ (now.E + problem.target))
    blur = noise + EPSILON * reach * w_squared**0.5  # in a score of the finished model
    at_stake = blur * problem.C[is_free(problem, now.alpha)].sum()

    # E has been updated many times over. If its drift could show in the gap, start it afresh.
    if at_stake > UNSEEN * abs(now.objective):
        now = certify(problem, now.alpha, errors(problem, gram, now.alpha))

    # A huge C charges dearly for missing the margin by a rounding error, so aim just beyond it.
    if at_stake > AIM / 10 * abs(now.objective) and problem.target.any():
        for push in 8 * blur, 128 * blur, 4096 * blur:
            if push > 0.01 * problem.unit:
                break
            alpha, search.idle = now.alpha.copy(), 0
            improve(search, problem, gram, alpha, now.E - push * problem.y, push / 4)
            trial = certify(problem, alpha, errors(problem, gram, alpha))
            now = trial if trial.within(AIM) or trial.gap < now.gap else now
            if now.within(AIM):
                break
    now = snap(problem, gram, now, noise)._replace(noise=noise)
    if blur > PROMISE * problem.unit and problem.target.any():  # a small gap would be mere luck
        return now._replace(gap=max(now.gap, blur * now.alpha.sum()))
    return now


def snap(problem: Problem, gram: AnyGram, now: Solution, noise: float) -> Solution:
    """Put on its bound a multiplier left a hair from it, which would pass for free and fix b."""
    alpha, C = now.alpha, problem.C
    bound = np.where(alpha > C / 2, C, 0)
    hair = (bound - alpha) * (np.abs(bound - alpha) < HAIR * np.minimum(C, alpha.max()))
    if not np.count_nonzero(hair):
        return now
    shift = scores(problem, gram, hair)
    trial = certify(problem, np.where(hair, bound, alpha), now.E + shift)
    return trial if np.abs(shift).max() <= 1e4 * noise and trial.within(AIM) else now


def certify(problem: Problem, alpha: Array, E: Array) -> Solution:
    """Choose b, and measure how far from optimal α is."""
    check_finite(E)
    b_low, b_high, violation = thresholds(problem.group, *demands(problem, alpha, E))
    b = intercepts(problem, alpha, E, b_low, b_high)
    D, gap = objective(problem, alpha, E), duality_gap(problem, alpha, E, b)
    return Solution(alpha, E, b, D, gap, violation)


def errors(problem: Problem, gram: AnyGram, alpha: Array) -> Array:
    """Every Eᵢ, from scratch."""
    return scores(problem, gram, alpha) - problem.target


def scores(problem: Problem, gram: AnyGram, alpha: Array) -> Array:
    """Σⱼ αⱼyⱼKᵢⱼ for every i."""
    beta = np.bincount(problem.row, alpha * problem.y)
    support = np.flatnonzero(beta)
    if not len(support):
        return np.zeros(len(alpha))
    rows, back = distinct(problem.row)
    return gram.times(rows, support, beta[support])[back]


def mean_margin(solution: Solution) -> float:
    """‖w‖²/Σαᵢ, the mean of yᵢ⟨w, xᵢ⟩ weighted by αᵢ, for a problem whose targets are 0."""
    return 2 * abs(solution.objective) / solution.alpha.sum()
