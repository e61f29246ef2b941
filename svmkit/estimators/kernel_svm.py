"""How the five kernel machines are fitted: from rows to binary problems, and on to a model."""

from collections.abc import Callable
from functools import partial
from numbers import Integral
from typing import Any, ClassVar, NamedTuple, TypeAlias

import numpy as np
from scipy import sparse
from scipy.linalg.lapack import dpotrf

from svmkit.base import SVM, Data
from svmkit.checks import NON_NEGATIVE, POSITIVE, Rule, check_memory, one_of, real
from svmkit.estimators import rows as prepare
from svmkit.estimators.kernel_model import KernelModel, line_of, pair_indices
from svmkit.kernels import Array
from svmkit.solver import Gram, Kernel, Problem, Solution, solve
from svmkit.solver.threads import cores

Solver: TypeAlias = Callable[..., Solution]  # ``solve``, with all but the problem filled in

NAMED = one_of("linear", "poly", "rbf", "sigmoid", "precomputed")
SWITCH = one_of(True, False)


class Machine(NamedTuple):
    """One solved binary problem: f(x) = Σβᵢ K(xᵢ, x) + b."""

    beta: Array
    b: float
    C: float  #: the bound on a coefficient whose row has weight 1
    solution: Solution


class Trainer(NamedTuple):
    """What the binary problems of one fit have in common."""

    gram: Gram
    options: dict[str, Any]  #: for ``solve``
    show: Callable[[int, float], None] | None

    def solve(self, number: int, rows: Array, problem: Problem, **changes: Any) -> Solution:
        """Solve one of them, which is stated on these rows."""
        problem, show = problem._replace(row=rows[problem.row]), self.show
        options: Any = self.options | {"show": show and partial(show, number)} | changes
        return solve(problem, self.gram, **options)


class KernelSVM(KernelModel):
    """The base of the kernel machines. A subclass supplies ``_machine``."""

    _rules: ClassVar[dict[str, Rule]] = SVM._rules | {
        "kernel": (lambda name: callable(name) or NAMED[0](name), f"{NAMED[1]} or a function"),
        "gamma": (
            lambda gamma: NON_NEGATIVE[0](gamma) or one_of("scale", "auto")[0](gamma),
            f"'scale', 'auto' or {NON_NEGATIVE[1]}",
        ),
        "degree": real(lambda q: q >= 0 and isinstance(q, Integral), "a whole number, 0 or more"),
        "coef0": real(np.isfinite, "a finite number"),
        "nu": real(lambda nu: 0 < nu <= 1, "above 0 and at most 1"),
        "cache_size": POSITIVE,
        "shrinking": SWITCH,
        "break_ties": SWITCH,
    }

    def _machine(self, y: Array, weight: Array, solver: Solver) -> Machine:
        """Solve one binary problem."""
        raise NotImplementedError

    def _problems(self, y: Array, weight: Array) -> list[tuple[Array, Array]]:
        """The rows and the y of each binary problem, without the rows of weight 0."""
        return [(np.flatnonzero(weight), y[weight > 0])]

    def _machines(
        self, problems: list[tuple[Array, Array]], weight: Array, trainer: Trainer
    ) -> list[Machine]:
        """Solve all the binary problems."""
        return [
            self._machine(y, weight[rows], partial(trainer.solve, p, rows))
            for p, (rows, y) in enumerate(problems)
        ]

    def _owners(self, data: Data) -> Array:
        """The class of each row. Without classes, all rows are in one."""
        return np.zeros(len(data.y), int)

    def _fit(self, data: Data) -> None:
        with self._cores(), np.errstate(all="ignore"):
            X = self._prepare(data)
            first = prepare.originals(X, data.y) if self._has_features() else None
            weight = data.weight if first is None else np.bincount(first, data.weight, len(first))
            problems = self._problems(data.y, weight)  # copies of a row are merged into its weight
            if self.kernel == "linear":
                check_memory(len(problems) * X.shape[1], "coef_", "Drop the empty columns.")
            gram = self._gram(X)
            options = {"tol": self.tol, "max_iter": self.max_iter, "shrinking": self.shrinking}
            # The last digits cost little once, but add up over many large problems.
            options["exact"] = len(problems) == 1 or len(data.y) <= 2000
            options["reach"] = (self.centre_ @ self.centre_) ** 0.5 * (self.kernel == "linear")
            with cores.borrowed(), self._progress(len(problems)) as show:
                semidefinite = self._is_semidefinite(gram)
                machines = self._machines(problems, weight, Trainer(gram, options, show))
            self._keep(data, X, first, [rows for rows, _ in problems], machines)
        self._record([machine.solution for machine in machines])
        if not semidefinite:
            self.duality_gap_[:] = np.nan

    def _gram(self, X: Any) -> Gram:
        """The user's own function is asked for every value at once, if they fit in the cache."""
        gram, n = Gram(self._kernel(), X, cache_size=self.cache_size), X.shape[0]
        if not callable(self.kernel) or n >= gram.room:
            return gram
        spare = 8 * (gram.room**2 - n**2) / 2**20
        return Gram(Kernel("precomputed"), gram.block(np.arange(n)), cache_size=spare)

    def _prepare(self, data: Data) -> Any:
        """Settle γ and the origin, and return the rows as the kernel will see them."""
        X, self.gamma_, self.centre_ = data.X, 0.0, np.zeros(0)
        if self.kernel == "precomputed":
            return X if X.shape[0] == X.shape[1] else _in_rows(X[:, data.index])
        if self.kernel in ("poly", "rbf", "sigmoid"):
            if self.gamma == "scale":
                spread = X.shape[1] * prepare.variance(X, data.copies)
                if spread < 1e-305 and X.max() > X.min():
                    raise ValueError(
                        "The features are so small that squares underflow: scale them."
                    )
                self.gamma_ = float(1 / (spread or 1))
            else:
                self.gamma_ = 1 / X.shape[1] if self.gamma == "auto" else float(self.gamma)
        if self._ignores_shifts() and (centre := prepare.centre(X)).any():
            self.centre_ = centre
        return prepare.shifted(X, self.centre_)

    def _keep(
        self, data: Data, X: Any, first: Array | None, parts: list[Array], machines: list[Machine]
    ) -> None:
        """Store the machines as LIBSVM does: a support vector has a coefficient per rival class."""
        owner, rows, sizes = self._owners(data), np.concatenate(parts), list(map(len, parts))
        k = owner.max() + 1
        i, j = (np.repeat(side, sizes) for side in pair_indices(max(k, 2)))
        places = line_of(owner[rows], i, j), rows
        beta = np.zeros((max(1, k - 1), len(owner)))
        beta[places] = np.concatenate([machine.beta for machine in machines])
        if first is not None:
            C = np.zeros(beta.shape)
            C[places] = np.repeat([machine.C for machine in machines], sizes)
            for line, bounds in enumerate(C[:, first] * data.weight):
                beta[line] = prepare.share_out(beta[line], first, bounds)
        support = np.flatnonzero(beta.any(axis=0))
        support = support[np.argsort(owner[support], kind="stable")]
        self.support_ = data.index[support].astype(np.int32)
        self.support_vectors_ = (
            np.empty((0, 0)) if self.kernel == "precomputed" else data.X[support]
        )
        self.n_support_ = np.bincount(owner[support], minlength=k).astype(np.int32)
        self.dual_coef_ = beta[:, support]
        self.intercept_ = np.array([machine.b for machine in machines])
        self.fit_status_ = int(not all(machine.solution.converged for machine in machines))
        self.shape_fit_ = (data.n, *data.X.shape[1:])
        if self.kernel == "linear":
            vectors = X[support]
            self.coef_ = self._by_pair(lambda own, beta: vectors[own].T @ beta).T
            if self.centre_.any():
                self.intercept_ -= self.coef_ @ self.centre_

    def _is_semidefinite(self, gram: Gram) -> bool:
        """Whether the gap is a certificate. The user's own kernel is tried on a sample of rows."""
        if self._has_features():
            return self.kernel != "sigmoid" and (self.kernel != "poly" or self.coef0 >= 0)
        n = gram.X.shape[0]
        K = gram.block(np.linspace(0, n - 1, min(n, 128)).astype(int))
        slack = 1e-5 * np.abs(K).max()  # enough for values that were computed in float32
        if np.abs(K - K.T).max() > 10 * slack:
            raise ValueError("The kernel must be symmetric, but K(x, z) differs from K(z, x).")
        return not dpotrf(K + (slack * len(K) ** 0.5 or 1) * np.eye(len(K)))[1]  # by Cholesky

    def _ignores_shifts(self) -> bool:
        """Whether moving the origin changes nothing but b."""
        return self.kernel in ("linear", "rbf")


def _in_rows(X: Any) -> Any:
    return X if sparse.issparse(X) else np.ascontiguousarray(X)
