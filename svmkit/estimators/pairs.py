"""The many problems that pairs of classes make, solved side by side on all the cores.

Each gets a first run of limited length, with its whole Gram matrix at hand. The few that need more
are finished one at a time on the main thread, where Ctrl-C is heard.
"""

from collections import defaultdict
from itertools import combinations
from queue import SimpleQueue
from typing import Any, TypeAlias

import numpy as np

from svmkit.estimators.kernel_svm import Trainer
from svmkit.kernels import Array
from svmkit.solver import Gram, Kernel, Problem, Solution, solve
from svmkit.solver.batch import solve_batch
from svmkit.solver.threads import cores, on_worker

Runs: TypeAlias = dict[int, Solution]  # by the number of the pair

SHORT = 160  # rows in a class, below which Python would take longer than the pair steps
LONG = 1280  # rows in a class, above which most of a pair's Gram matrix is never needed
STEPS = 10  # that a first run on shared squares may take, for each row
BUNDLE = 1000  # about so many rows of short classes go into each half of a batch


def solve_pairs(
    trainer: Trainer, problems: list[Problem], rows: list[Array], k: int
) -> list[Solution]:
    """Solve the problem of each pair of k classes. Its ``rows`` list one class, then the other."""
    max_iter, gram = trainer.options["max_iter"], trainer.gram
    if k == 2 or 0 <= max_iter < STEPS * 2 * LONG:  # a first run might take more steps than that
        return [trainer.solve(p, rows[p], problem) for p, problem in enumerate(problems)]

    m = np.count_nonzero(problems[0].y > 0)
    classes = [rows[0][:m]] + [pair[m:] for pair in rows[: k - 1]]  # class 0 meets every other
    sizes = list(map(len, classes))
    n, longest = sum(sizes), max(sizes)
    runs: Runs = {}
    if n <= k * SHORT and longest <= 2 * SHORT and gram.room >= min(n, 3 * BUNDLE):
        runs = in_batches(trainer, problems, rows, sizes)
    spare = (gram.room**2 - sum(size**2 for size in sizes)) // (2 * longest) ** 2
    squares_fit = longest <= LONG and spare >= 2 and (gram.sides or gram.is_matrix)

    solutions: list[Solution] = []
    density = 0.0
    for p, problem in enumerate(problems):
        # Whole matrices pay if many pairs are left, and those so far had many support vectors.
        if not runs and squares_fit and len(problems) - p > 8 and density > 0.05 * p:
            runs = on_shared_squares(trainer, problems, rows, classes, spare, p)
        if p not in runs:
            solutions.append(trainer.solve(p, rows[p], problem))
            density += np.count_nonzero(solutions[p].alpha) / len(rows[p])
        elif (run := runs[p]).converged:
            solutions.append(run)
        else:
            left = max(-1, max_iter - run.steps)
            rest = trainer.solve(p, rows[p], problem._replace(start=run.alpha), max_iter=left)
            solutions.append(rest._replace(steps=run.steps + rest.steps))
    return solutions


def in_batches(
    trainer: Trainer, problems: list[Problem], rows: list[Array], sizes: list[int]
) -> Runs:
    """Tie the classes into bundles, and give the problems between two bundles one Gram matrix."""
    bundle = np.cumsum(sizes) // BUNDLE * (sum(sizes) > 2 * BUNDLE)
    batches: defaultdict[tuple[int, int], list[int]] = defaultdict(list)
    for p, pair in enumerate(combinations(bundle.tolist(), 2)):
        batches[pair].append(p)
    runs: Runs = {}
    options = trainer.options
    # The last digits take three quarters of the steps, which tells when the pairs are many.
    tol = 0 if options["exact"] and len(sizes) <= 10 else options["tol"]
    for batch in batches.values():
        chosen = [problems[p] for p in batch], [rows[p] for p in batch]
        runs |= zip(batch, solve_batch(*chosen, trainer.gram, tol, options["reach"]), strict=True)
        report(trainer, len(runs), runs[batch[-1]])
    return runs


def on_shared_squares(
    trainer: Trainer, problems: list[Problem], rows: list[Array], classes: list[Array],
    spare: int, first: int,
) -> Runs:  # fmt: skip
    """Run the problems from the ``first`` on, with room for ``spare`` Gram matrices at a time.

    Only a quarter of each matrix is new. Another mirrors it, and two are the classes' own squares.
    """
    squares = list(combinations(map(trainer.gram.block, classes), 2))
    runs: Runs = {}
    memories: SimpleQueue[Array] = SimpleQueue()
    for _ in range(min(spare, cores.count)):
        memories.put(np.empty(max(map(len, rows)) ** 2))

    def work(p: int) -> None:
        n, m, memory = len(rows[p]), len(squares[p][0]), memories.get()
        try:
            K = memory[: n * n].reshape(n, n)
            K[:m, :m], K[m:, m:] = squares[p]
            gram = Gram(Kernel("precomputed"), trainer.gram.block(rows[p], K, split=m))
            options: Any = trainer.options | {"max_iter": STEPS * n, "block_size": n}
            run = solve(problems[p], gram, **options)
        finally:
            memories.put(memory)
        runs[p] = run._replace(converged=run.converged and run.steps < STEPS * n)
        report(trainer, first + len(runs), run)

    cores.share(work, range(first, len(problems)))
    return runs


def report(trainer: Trainer, done: int, last: Solution) -> None:
    """Move the progress bar past the problems that have had their first run."""
    if trainer.show and not on_worker():
        trainer.show(done - 1, last.gap / (abs(last.objective) + last.gap or 1))
