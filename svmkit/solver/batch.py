"""Many short problems at once, since Python would spend longer on each than its pair steps take."""

from functools import partial

import numpy as np

from svmkit.kernels import Array
from svmkit.solver.blocks import EPSILON, check_finite
from svmkit.solver.driver import AIM, EXACT, HAIR, UNSEEN, Solution
from svmkit.solver.gram import Gram
from svmkit.solver.problem import Problem, certify_each, is_free
from svmkit.solver.smo import smo_each
from svmkit.solver.stored import distinct
from svmkit.solver.threads import cores


def solve_batch(
    problems: list[Problem], rows: list[Array], gram: Gram, tol: float, reach: float
) -> list[Solution]:
    """Take pair steps on each problem, with its ``rows`` of ``gram``. A ``tol`` of 0 means exactly.

    An answer counts as ``converged`` only if ``solve`` would find nothing left to do to it.
    """
    points, places = distinct(np.concatenate(rows))
    K, row = gram.block(points), np.arange(len(points))[places]
    check_finite(K.diagonal())
    y, target, C, start, _, group, units = zip(*problems, strict=True)
    joined = Problem._make([*map(np.concatenate, (y, target, C, start, [row], group)), 1.0])
    starts, count = np.cumsum([0, *map(len, rows)]), len(problems)
    alpha, E, steps = joined.start, -joined.target, np.zeros(count, int)
    # Aim well within tol, to spare most a second run. The gap grows with C.
    goal = max(tol / (30 + joined.C.max()), EXACT / 10) * min(units)
    work, jobs = partial(smo_each, K, joined, starts, alpha, E, goal, steps), 1 + len(E) // 1000
    cores.share(work, [np.arange(job, count, jobs) for job in range(jobs)])

    b, gap, violation = certify_each(joined, starts, alpha, E)
    total = partial(np.add.reduceat, indices=starts[:-1])
    D, free = total(alpha * joined.y * (joined.target - E)) / 2, is_free(joined, alpha)
    noise = 2 * EPSILON * np.abs(K.diagonal()).max() * np.sqrt(total(alpha**2))
    at_stake = (noise + EPSILON * reach * np.sqrt(2 * np.abs(D))) * total(joined.C * free)
    hairs = total(free & (np.minimum(alpha, joined.C - alpha) < HAIR * joined.C))
    unit = np.minimum(units, 1 if joined.target.any() else 2 * np.abs(D) / total(alpha))
    done = (violation <= (tol * unit if tol else 2 * goal)) & (hairs == 0)
    done &= (gap <= (AIM if tol else 1e-9) * np.abs(D)) & (at_stake <= UNSEEN * np.abs(D))

    owns = map(slice, starts[:-1].tolist(), starts[1:].tolist())
    numbers = (array.tolist() for array in (D, gap, violation, noise, done, steps))
    answers = zip(owns, b[:, : joined.group.max() + 1], *numbers, strict=True)
    return [Solution(alpha[own], E[own], *rest) for own, *rest in answers]
