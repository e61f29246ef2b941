"""The many problems that pairs of classes make, solved side by side on all the cores.

Each gets a first run of limited length, with its whole Gram matrix at hand. The few that need more
are finished one at a time on the main thread, where Ctrl-C is heard.
"""

from itertools import combinations
from queue import SimpleQueue
from typing import Any

import numpy as np

from svmkit.estimators.kernel_svm import Trainer
from svmkit.kernels import Array
from svmkit.solver import Gram, Kernel, Problem, Solution, solve
from svmkit.solver.batch import solve_batch
from svmkit.solver.threads import cores

SHORT = 160  # rows in a class, below which Python would take longer than the pair steps
LONG = 1280  # rows in a class, above which most of a pair's Gram matrix is never needed


def solve_pairs(
    trainer: Trainer, problems: list[Problem], rows: list[Array], k: int
) -> list[Solution]:
    """Solve the problem of each pair of k classes. Its ``rows`` list one class, then the other."""
    options, max_iter, runs = trainer.options, trainer.options["max_iter"], []
    if k > 2 and not 0 <= max_iter < 20 * LONG:
        m, gram = np.count_nonzero(problems[0].y > 0), trainer.gram
        classes = [rows[0][:m]] + [pair[m:] for pair in rows[: k - 1]]
        longest, n = max(map(len, classes)), gram.X.shape[0]
        spare = (gram.room**2 - sum(len(own) ** 2 for own in classes)) // (2 * longest) ** 2
        if n <= min(k * SHORT, gram.room) and longest <= 2 * SHORT:
            tol = 0 if options["exact"] else options["tol"]
            runs = solve_batch(problems, rows, gram.block(np.arange(n)), tol, options["reach"])
        elif k > 3 and longest <= LONG and spare >= 2 and (gram.sides or gram.is_matrix):
            runs = on_shared_squares(trainer, problems, rows, classes, spare)
    if not runs:
        return [trainer.solve(p, rows[p], problem) for p, problem in enumerate(problems)]
    for p, run in enumerate(runs):
        if not run.converged:
            problem, left = problems[p]._replace(start=run.alpha), max(-1, max_iter - run.steps)
            rest = trainer.solve(p, rows[p], problem, max_iter=left)
            runs[p] = rest._replace(steps=run.steps + rest.steps)
    return runs


def on_shared_squares(
    trainer: Trainer, problems: list[Problem], rows: list[Array], classes: list[Array], spare: int
) -> list[Solution]:
    """Give each problem a first run, with room for ``spare`` Gram matrices at a time.

    Only a quarter of each matrix is new. Another mirrors it, and two are the classes' own squares.
    """
    squares = list(combinations(map(trainer.gram.block, classes), 2))
    runs: dict[int, Solution] = {}
    memories: SimpleQueue[Array] = SimpleQueue()
    for _ in range(min(spare, cores.count)):
        memories.put(np.empty(max(map(len, rows)) ** 2))

    def work(p: int) -> None:
        n, m, memory = len(rows[p]), len(squares[p][0]), memories.get()
        try:
            K = memory[: n * n].reshape(n, n)
            K[:m, :m], K[m:, m:] = squares[p]
            gram = Gram(Kernel("precomputed"), trainer.gram.block(rows[p], K, split=m))
            options: Any = trainer.options | {"max_iter": 10 * n, "block_size": n}
            run = solve(problems[p], gram, **options)
        finally:
            memories.put(memory)
        runs[p] = run._replace(converged=run.converged and run.steps < 10 * n)
        if trainer.show and runs[p].converged:
            trainer.show(sum(done.converged for done in list(runs.values())) - 1, 0.0)

    cores.share(work, range(len(problems)))
    return [runs[p] for p in range(len(problems))]
