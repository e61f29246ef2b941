"""Decomposition: improve a block of multipliers at a time, and set idle ones aside (chapter 9)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.linalg.blas import dasum, dnrm2

from svmkit.kernels import Array
from svmkit.solver.free import free_step
from svmkit.solver.gram import AnyGram
from svmkit.solver.problem import Problem, cancel_twins, demands, is_free, thresholds, unsettled
from svmkit.solver.smo import smo
from svmkit.solver.stored import distinct

EPSILON = float(np.finfo(float).eps)
GOLDEN = (5**0.5 - 1) / 2  # its multiples spread evenly round a circle, and the same in every run
FEW = 300  # so many free multipliers can be solved for exactly at little cost


@dataclass
class Search:
    """One run of the solver: its settings, what it has learned and what it has spent."""

    size: int  #: of a block
    largest: int  #: the size that a block may grow to
    max_steps: float = np.inf
    max_effort: float = np.inf
    shrinking: bool = True
    free_steps: bool = True
    twins: bool = True  #: whether some rows have two multipliers
    watch: Callable[[Problem, Array, Array], None] | None = None  #: told of each advance
    patience: float = np.inf  #: pair steps to try before a step on the free multipliers
    scale: float = 0.0  #: a typical Kᵢᵢ among the support vectors
    floor: float = 0.0  #: violations below this are rounding error
    drift: float = 0.0  #: the highest floor since E was last computed from scratch
    steps: int = 0
    blocks: int = 0
    effort: int = 0  #: pair steps, with a charge for each run of them however short
    credit: float = 0.0  #: arithmetic spent on pair steps, less that spent on free steps
    drawn: int = 0  #: points sampled
    idle: int = 0  #: blocks in a row that gained nothing

    def spent(self) -> bool:
        """Whether to give up."""
        return self.steps >= self.max_steps or self.effort >= self.max_effort or self.idle >= 4


def improve(
    search: Search, problem: Problem, gram: AnyGram, alpha: Array, E: Array, tol: float
) -> None:
    """Update α and E until the thresholds cross by less than ``tol``, a part at a time."""
    n, gram = len(alpha), gram.cached(problem.row)
    block, visits = np.arange(0), 0
    while not search.spent():
        least, greatest = demands(problem, alpha, E)
        b_low, b_high, violation = thresholds(problem.group, least, greatest)
        if violation <= max(tol, search.floor):
            return
        goal = min(violation, 2 * problem.unit) / 5  # more would be undone by the other parts
        active = unsettled(problem.group, least, greatest, b_low, b_high)
        if search.shrinking and n > search.size and 2 * len(active) <= n:
            chosen, method, goal = active, improve, goal / 20
        elif search.shrinking and n > 32 * search.size:  # spare most of E the early swings of α
            free = is_free(problem, alpha).nonzero()[0]
            chosen = np.sort(choose(search, problem, least, greatest, free, n // 6))
            method = improve
        else:
            free = block[is_free(problem, alpha)[block]]
            crowded = search.size < min(2 * len(free), n / 4, 800)
            if crowded or visits > 3 * n:  # blocks this small keep undoing each other's work
                search.size, visits = min(2 * search.size, search.largest), 0
            block = choose(search, problem, least, greatest, free, search.size)
            chosen, method, visits = np.sort(block), solve_block, visits + len(block)
        if len(chosen) == n:
            method(search, problem, gram, alpha, E, tol)
        else:
            new_alpha, new_E = alpha[chosen], E[chosen]
            method(search, problem.take(chosen), gram, new_alpha, new_E, max(tol, goal))
            update(problem, gram, alpha, E, chosen, new_alpha, new_E)
        if search.watch:
            search.watch(problem, alpha, E)


def choose(
    search: Search, problem: Problem, least: Array, greatest: Array, free: Array, size: int
) -> Array:
    """Choose about ``size`` multipliers: some that are free, the worst, and a sample."""
    n = len(least)
    if n <= 1.5 * size:
        return np.arange(n)
    groups = (problem.group == 0, problem.group == 1) if np.count_nonzero(problem.group) else [True]
    picks, left = [free[: size // 2]], np.ones(n, bool)
    left[picks[0]] = False
    count = max(1, (size - len(picks[0])) // (3 * len(groups)))
    for calm in -least, greatest:
        for members in groups:
            candidates = (left & members & (calm < np.inf)).nonzero()[0]
            if len(candidates) > count:
                candidates = candidates[calm[candidates].argpartition(count)[:count]]
            picks.append(candidates)
            left[candidates] = False
    # The worst violators lie together and all pull one way. A sample speaks for everyone else.
    draws = np.arange(search.drawn, search.drawn + size - sum(map(len, picks)))
    search.drawn += len(draws)
    sample = np.zeros(n, bool)
    sample[(draws * (GOLDEN * n)).astype(int) % n] = True
    picks.append((sample & left).nonzero()[0])
    return np.concatenate(picks[::-1])  # newest first, so that the oldest are the first to leave


def solve_block(
    search: Search, problem: Problem, gram: AnyGram, alpha: Array, E: Array, tol: float
) -> None:
    """Improve a problem whose Gram matrix fits in memory, and note whether that gained anything."""
    K, old_alpha, old_E = gram.block(problem.row), alpha.copy(), E.copy()
    alternate(search, problem, K, alpha, E, tol)
    check_finite(E + K.diagonal())
    change = (alpha - old_alpha) * problem.y
    gain = -change @ (E + old_E) / 2
    search.idle = 0 if gain > search.floor * dasum(change) / 4 else search.idle + 1
    search.blocks += 1


def alternate(
    search: Search, problem: Problem, K: Array, alpha: Array, E: Array, tol: float
) -> None:
    """Take pair steps, and whenever they are slow to finish, a step on the free multipliers."""
    n, lengths = len(alpha), np.sqrt(np.abs(K.diagonal()))
    for turn in range(100):
        limit = int(min(search.patience, 10 * n, 10**8 / n, search.max_steps - search.steps))
        steps = smo(K, problem.y, problem.C, problem.group, alpha, E, max(tol, search.floor), limit)
        if search.twins:
            cancel_twins(problem, alpha)
        if total := dasum(alpha):
            search.scale = (alpha @ lengths / total) ** 2
        search.floor = rounding_error(problem, alpha, search.scale)
        search.drift = max(search.drift, search.floor)
        search.steps += steps
        search.effort += steps + 100
        search.credit += steps * n + 1e6
        slow = search.free_steps and (steps == limit or steps == turn == 0)
        # The free step can be dear, so it may use only about as much time as the pair steps.
        if not slow or search.credit < 0 or search.spent():
            return
        search.credit -= free_step(K, problem, alpha, E)
        free = int(np.count_nonzero(is_free(problem, alpha)))
        search.patience = 16 + free**2 // 10
        if free > FEW:
            return


def update(
    problem: Problem, gram: AnyGram, alpha: Array, E: Array,
    chosen: Array, new_alpha: Array, new_E: Array,
) -> None:  # fmt: skip
    """Accept new values for the chosen multipliers, and correct the errors of all the others."""
    change = (new_alpha - alpha[chosen]) * problem.y[chosen]
    moved = change != 0  # only these cost kernel values
    others = np.ones(len(alpha), bool)
    others[chosen] = False
    rows, back = distinct(problem.row[others])
    E[others] += gram.times(rows, problem.row[chosen[moved]], change[moved])[back]
    alpha[chosen], E[chosen] = new_alpha, new_E


def rounding_error(problem: Problem, alpha: Array, scale: float) -> float:
    """About how far rounding moves an Eᵢ, which sums terms of size αⱼKᵢⱼ and a target."""
    target = problem.unit if np.count_nonzero(problem.target) else 0
    return 2 * EPSILON * (scale * dnrm2(alpha) + target)


def check_finite(values: Array) -> None:
    """Refuse to go on with numbers that have overflowed."""
    if np.count_nonzero(np.isfinite(values)) < len(values):
        raise ValueError("The kernel values overflow. Scale the features, or lower gamma or C.")
