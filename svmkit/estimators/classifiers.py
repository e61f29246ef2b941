"""The kernel classifiers."""

from functools import partial
from typing import Any, ClassVar

import numpy as np

from svmkit import duals
from svmkit.base import Classifier, Data
from svmkit.checks import Rule, real
from svmkit.estimators.hulls import collapsed, rescaled, widened
from svmkit.estimators.kernel_svm import KernelSVM, Machine, Solver, Trainer
from svmkit.estimators.pairs import solve_pairs
from svmkit.kernels import Array
from svmkit.solver import Problem, Solution
from svmkit.solver.driver import mean_margin


class KernelClassifier(KernelSVM, Classifier):
    """A kernel machine for each pair of classes. A subclass supplies ``_dual`` and ``_read``."""

    def _dual(self, y: Array, weight: Array) -> Problem:
        """State the problem of a pair."""
        raise NotImplementedError

    def _read(self, problem: Problem, weight: Array, solution: Solution, solver: Solver) -> Machine:
        """Make a machine from its solution."""
        raise NotImplementedError

    def _problems(self, y: Array, weight: Array) -> list[tuple[Array, Array]]:
        return list(self._pairs(np.where(weight > 0, y, -1), by_class=len(self.classes_) > 2))

    def _machines(
        self, problems: list[tuple[Array, Array]], weight: Array, trainer: Trainer
    ) -> list[Machine]:
        rows, weights = [own for own, _ in problems], [weight[own] for own, _ in problems]
        stated = list(map(self._dual, (y for _, y in problems), weights))
        solutions = solve_pairs(trainer, stated, rows, len(self.classes_))
        solvers = (partial(trainer.solve, p, own) for p, own in enumerate(rows))
        return list(map(self._read, stated, weights, solutions, solvers))

    def _owners(self, data: Data) -> Array:
        return data.y


class SVC(KernelClassifier):
    """The support vector classifier (chapter 7).

    It minimises ½‖w‖² + CΣξᵢ subject to yᵢf(xᵢ) ≥ 1 − ξᵢ and ξᵢ ≥ 0.

    Parameters
    ----------
    C : float, default 1
        The price of slack. ``np.inf`` asks for a hard margin, and raises ``ValueError`` if the
        classes cannot be separated.

    Examples
    --------
    >>> model = SVC(kernel="linear", C=np.inf).fit([[3, 3], [4, 3], [1, 1]], [1, 1, -1])
    >>> model.coef_.round(6), model.intercept_.round(6), model.support_.tolist()
    (array([[0.5, 0.5]]), array([-2.]), [2, 0])
    """

    _rules: ClassVar[dict[str, Rule]] = KernelSVM._rules | {
        "C": real(lambda C: C > 0, "a number above 0")
    }

    def __init__(
        self, *, C: float = 1.0, kernel: Any = "rbf", degree: int = 3, gamma: Any = "scale",
        coef0: float = 0.0, shrinking: bool = True, tol: float = 1e-3, cache_size: float = 200,
        class_weight: Any = None, verbose: bool = False, max_iter: int = -1,
        decision_function_shape: str = "ovr", break_ties: bool = False, random_state: Any = None,
    ) -> None:  # fmt: skip
        self._store(locals())

    def _dual(self, y: Array, weight: Array) -> Problem:
        return duals.classification(y, self.C * weight)

    def _read(self, problem: Problem, weight: Array, solution: Solution, solver: Solver) -> Machine:
        return Machine(solution.alpha * problem.y, solution.b[0], self.C, solution)

    def _machines(
        self, problems: list[tuple[Array, Array]], weight: Array, trainer: Trainer
    ) -> list[Machine]:
        if np.isinf(self.C):  # each pair takes two solves, so they go one by one to ``_machine``
            return KernelSVM._machines(self, problems, weight, trainer)
        return super()._machines(problems, weight, trainer)

    def _machine(self, y: Array, weight: Array, solver: Solver) -> Machine:
        """Solve one pair under a hard margin."""
        problem = self._dual(y, weight)
        # This dual may have no top. That of the hulls always has, and tells us which it is.
        hulls = solver(duals.nearest_points(y, problem.C), max_iter=-1)
        if collapsed(hulls) or hulls.objective > 0 or half_width(hulls) <= 0:
            raise ValueError(
                "The classes cannot be separated with this kernel, or only by a margin that is "
                "lost in rounding, so there is no hard margin. Use a finite C, or scale the "
                "features if their sizes differ widely."
            )
        solution = solver(problem._replace(start=hulls.alpha / half_width(hulls)))
        return self._read(problem, weight, solution, solver)


class NuSVC(KernelClassifier):
    """The ν-support vector classifier (chapter 11).

    It minimises ½‖w‖² − νρ + (1/n)Σξᵢ subject to yᵢf(xᵢ) ≥ ρ − ξᵢ and ξᵢ ≥ 0, and then divides
    f by ρ, so that the margins lie at ±1.

    Parameters
    ----------
    nu : float in (0, 1], default 0.5
        At most this fraction of the points fall inside the margin, and at least this fraction
        are support vectors. ``ValueError`` is raised if ν is more than twice the smaller class's
        share of a pair, or so small that the optimum is w = 0.

    Examples
    --------
    >>> model = NuSVC(kernel="linear", nu=0.5).fit([[0], [1], [3], [4]], ["a", "a", "b", "b"])
    >>> model.predict([[1.9], [2.1]]).tolist()
    ['a', 'b']
    """

    def __init__(
        self, *, nu: float = 0.5, kernel: Any = "rbf", degree: int = 3, gamma: Any = "scale",
        coef0: float = 0.0, shrinking: bool = True, tol: float = 1e-3, cache_size: float = 200,
        class_weight: Any = None, verbose: bool = False, max_iter: int = -1,
        decision_function_shape: str = "ovr", break_ties: bool = False, random_state: Any = None,
    ) -> None:  # fmt: skip
        self._store(locals())

    def _problems(self, y: Array, weight: Array) -> list[tuple[Array, Array]]:
        totals = np.bincount(y, weight)
        few, many = np.argsort(totals)[[0, -1]]
        largest = 2 * totals[few] / (totals[few] + totals[many])
        if self.nu > largest * (1 + 1e-12):
            raise ValueError(
                f"nu={self.nu:g} is infeasible: class {self.classes_[few]} is so much smaller "
                f"than class {self.classes_[many]} that the largest feasible nu is {largest:.6g}. "
                "Lower nu, or set class_weight='balanced'."
            )
        return super()._problems(y, weight)

    def _dual(self, y: Array, weight: Array) -> Problem:
        return duals.nearest_points(y, 2 / (self.nu * weight.sum()) * weight)

    def _read(self, problem: Problem, weight: Array, solution: Solution, solver: Solver) -> Machine:
        y, bound = problem.y, problem.C[0] / weight[0]
        if collapsed(solution) or (solution.converged and half_width(solution) <= 0):
            raise ValueError(
                f"At nu={self.nu:g} the classes overlap too much to leave any margin: the optimum "
                f"is w = 0, to within rounding. {self._advice(y, weight, solver)}"
            )
        if not solution.converged:
            solution = min(solution, widened(problem, solution), key=lambda s: s.gap)
        rho = half_width(solution) if half_width(solution) > 0 else mean_margin(solution)
        solution = rescaled(solution, 1 / rho)
        return Machine(
            solution.alpha * y, (solution.b[0] + solution.b[1]) / 2, bound / rho, solution
        )

    def _advice(self, y: Array, weight: Array, solver: Solver) -> str:
        """Find by bisection about how large ν must be, if that can be done quickly."""
        if len(y) > 2000:
            return "Raise nu, or use SVC."
        largest = 2 * min(weight[y > 0].sum(), weight[y < 0].sum()) / weight.sum()
        low, high = self.nu, largest
        while high - low > 0.004 * largest:
            nu = (low + high) / 2
            problem = duals.nearest_points(y, 2 * weight / (nu * weight.sum()))
            trial = solver(problem, max_iter=30_000, show=None)
            low, high = (low, nu) if trial.converged and not collapsed(trial) else (nu, high)
        if high == largest:
            return "There is little room to raise nu: set class_weight='balanced', or use SVC."
        return (
            f"Raise nu to about {min(np.ceil(100 * high) / 100, largest):.3g} or more, or use SVC."
        )


def half_width(hulls: Solution) -> float:
    """ρ: half the difference between the scores on the two margins."""
    return (hulls.b[1] - hulls.b[0]) / 2
