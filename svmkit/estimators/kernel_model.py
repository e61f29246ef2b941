"""A fitted kernel machine: the rows that it accepts, and the scores that it gives them."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from itertools import accumulate
from typing import Any

import numpy as np
from scipy import sparse

from svmkit.base import SVM
from svmkit.estimators.rows import shifted
from svmkit.kernels import Array
from svmkit.solver import Gram, Kernel
from svmkit.solver.gram import numbered
from svmkit.solver.loops import against_one
from svmkit.solver.threads import cores


class KernelModel(SVM):
    """f(x) = Σβᵢ K(xᵢ, x) + b for each binary problem, stored as LIBSVM stores it."""

    def _scores(self, X: Any) -> Array:
        if self.kernel == "linear":
            return X @ self.coef_.T + self.intercept_
        Z, kernel, named = self.support_vectors_, self._kernel(), self._has_features()
        if named and X.shape[0] <= 3 and not (sparse.issparse(X) or sparse.issparse(Z)):
            return self._weigh(np.array([against_one(numbered(kernel), Z, x) for x in X]))
        rows, columns = np.arange(X.shape[0]), np.arange(len(self.support_))
        if self.kernel == "precomputed":
            columns = self.support_.astype(int)
        elif named:
            if sparse.issparse(X) != sparse.issparse(Z):
                X, Z = sparse.csr_matrix(X), sparse.csr_matrix(Z)
            if self.gamma_ * (self.centre_ @ self.centre_) > 10:  # or it would save no digit
                X, Z = shifted(X, self.centre_), shifted(Z, self.centre_)
            if len(rows) <= 16:  # too few to fill a tile's height, so let them be its width
                return self._weigh(Gram(kernel, Z, X).matrix(columns, rows).T)
        gram = Gram(kernel, X, Z)
        if not named and len(rows) * len(columns) <= 2**20:  # one call serves all the classes
            return self._weigh(gram.matrix(rows, columns))
        with self._cores():
            scores = self._by_pair(lambda own, beta: gram.times(rows, columns[own], beta))
        return scores + self.intercept_

    def _weigh(self, K: Array) -> Array:
        """The scores of some rows, from their kernel values against the support vectors."""
        return self._by_pair(lambda own, beta: K[:, own] @ beta) + self.intercept_

    def _by_pair(self, times: Callable[[slice, Array], Array]) -> Array:
        """Sum over the support vectors of each binary problem, visiting each only once.

        ``times(own, beta)`` multiplies one class's support vectors by all their coefficients.
        """
        k = len(self.n_support_)
        if k <= 2:
            return times(slice(None), self.dual_coef_[0])[:, None]
        ends = list(accumulate(self.n_support_.tolist()))
        spans = map(slice, [0, *ends], ends)
        parts = np.array([times(own, self.dual_coef_[:, own].T) for own in spans])
        i, j = pair_indices(k)
        return (parts[i, :, j - 1] + parts[j, :, i]).T

    def _cores(self) -> AbstractContextManager[None]:
        """Take BLAS's cores for our threads, unless the user's function can make use of them."""
        return nullcontext() if callable(self.kernel) else cores.borrowed()

    def _kernel(self) -> Kernel:
        return Kernel(self.kernel, self.gamma_, int(self.degree), float(self.coef0))

    def _has_features(self) -> bool:
        return not callable(self.kernel) and self.kernel != "precomputed"

    def _rows(self, X: Any, reset: bool) -> Any:
        if callable(self.kernel) and (objects := _objects(X)) is not None:
            return objects
        X = super()._rows(X, reset)
        if reset and self.kernel == "precomputed" and X.shape[0] != X.shape[1]:
            raise ValueError(
                f"With kernel='precomputed', X must be the square matrix of kernel values between "
                f"the training points, not shape {X.shape}."
            )
        return X

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        return tags


def line_of(owner: Array, i: Any, j: Any) -> Array:
    """The line of ``dual_coef_`` in which a point of class ``owner`` serves the pair i < j."""
    return np.where(owner == i, j - 1, i)


@cache
def pair_indices(k: int) -> tuple[Array, ...]:
    """The first and the second class of each pair."""
    return np.triu_indices(k, 1)


def _objects(X: Any) -> Array | None:
    """X as an array of strings, sets or the like for the user's kernel; None if X is a table."""
    if getattr(X, "ndim", 1) != 1 or not hasattr(X, "__len__") or not len(X):
        return None
    objects = np.fromiter(X, dtype=object)
    numeric = all(np.asarray(x).dtype.kind in "biuf" for x in objects)
    return None if numeric and len(set(map(np.shape, objects))) == 1 else objects
