"""One yardstick for every library's answer, computed from its coefficients."""

from itertools import combinations
from typing import Any

import numpy as np
from scipy import sparse

import svmkit
from benchmarks.cases import Case
from svmkit.estimators.kernel_model import line_of
from svmkit.estimators.rows import variance
from svmkit.solver import Gram, Kernel


def dual_objective(case: Case, X: Any, y: Any, support: Any, beta: Any) -> float:
    """The dual objective of a kernel machine, summed over its pairs of classes."""
    gamma = case.parameters.get("gamma") or 1 / (X.shape[1] * variance(X, np.ones(len(y))))
    gram = Gram(Kernel(case.parameters.get("kernel", "rbf"), gamma), X)
    support, beta = support.astype(int), beta.toarray() if sparse.issparse(beta) else beta
    machines = [(support, beta[0])]
    if len(beta) > 1:
        owner = np.unique(y, return_inverse=True)[1][support]
        machines = [
            (support[pair], beta[line_of(owner[pair], i, j), pair])
            for i, j in combinations(range(len(beta) + 1), 2)
            for pair in [np.flatnonzero((owner == i) | (owner == j))]
        ]
    total = 0.0
    for rows, coefficients in machines:
        w_squared = coefficients @ gram.times(rows, rows, coefficients)
        alphas, fit = np.abs(coefficients).sum(), coefficients @ y[rows]
        total += {
            "SVC": alphas - w_squared / 2,
            "SVR": fit - case.parameters.get("epsilon", 0.1) * alphas - w_squared / 2,
            "NuSVR": fit - w_squared / 2,
        }.get(case.estimator, -w_squared / alphas**2)  # the others differ in how they scale α
    return total


def liblinear_optimum(case: Case, X: Any, y: Any) -> float:
    """The optimum of LIBLINEAR's problem, in which b is the weight of a constant feature.

    Adding the mirror image of every point, at half the price, makes our own b vanish.
    """
    X = sparse.hstack([sparse.csr_matrix(X), np.ones((len(y), 1))])
    y = np.where(y == y.max(), 1, -1) if case.estimator == "LinearSVC" else y
    model = getattr(svmkit, case.estimator)(**case.parameters, tol=1e-6)
    return model.fit(sparse.vstack([X, -X]), np.r_[y, -y], 0.5).dual_objective_[0]
