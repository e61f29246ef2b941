"""Reading a model from a nearest-point problem, whose scores have no scale of their own."""

import numpy as np

from svmkit.solver import Problem, Solution
from svmkit.solver.driver import PROMISE, mean_margin
from svmkit.solver.problem import demands, duality_gap, thresholds


def collapsed(solution: Solution) -> bool:
    """Whether w is 0 as far as rounding lets us tell."""
    return mean_margin(solution) <= (100 if solution.within(PROMISE) else 1e4) * solution.noise


def widened(problem: Problem, solution: Solution) -> Solution:
    """Move each margin just far enough that only points at their bound fall short of it."""
    alpha, E = solution.alpha, solution.E
    b_low, b_high, _ = thresholds(problem.group, *demands(problem, alpha, E))
    b = np.maximum(solution.b, b_low)
    b[1:] = np.minimum(solution.b, b_high)[1:]  # group 1 is the negative class
    moved = solution._replace(b=b, gap=duality_gap(problem, alpha, E, b))
    return moved._replace(converged=moved.within(PROMISE))


def rescaled(solution: Solution, c: float) -> Solution:
    """The solution with w and b multiplied by c."""
    alpha, E, b, objective, gap, *rest = solution
    return Solution._make([c * alpha, c * E, c * b, c * c * objective, c * c * gap, *rest])
