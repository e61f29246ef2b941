"""Tiles of the kernel values that the compiled loops do not handle (chapter 9).

Those are the user's own kernels, and points that are very far from the origin or very long.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from svmkit import kernels
from svmkit.kernels import Array
from svmkit.solver.loops import as_rows, squared_norms
from svmkit.solver.stored import gather

FAR = 1e5  # beyond this γ‖x‖², the formula ‖x‖² − 2⟨x, z⟩ + ‖z‖² loses digits that matter


class Kernel(NamedTuple):
    """A kernel by the estimators' name for it, or a function of X and Z, with its parameters."""

    name: Any
    gamma: float = 1.0
    degree: int = 3
    coef0: float = 0.0


def tile(kernel: Kernel, X: Any, rows: Array, Z: Any, columns: Array) -> Array:
    """The kernel values of some rows of X against some rows of Z."""
    name, gamma, degree, coef0 = kernel
    if name == "precomputed":
        if sparse.issparse(X):
            return X[rows][:, columns].toarray()
        return gather(X, rows, columns)
    X, Z = X[rows], Z[columns]  # copies, which the user's function is free to change
    if callable(name):
        return checked_call(name, X, Z)
    if name == "poly":
        return kernels.polynomial(X, Z, degree, gamma, coef0)
    if name != "rbf":
        return kernels.sigmoid(X, Z, gamma, coef0) if name == "sigmoid" else kernels.linear(X, Z)
    lengths = gamma * (squared_lengths(X)[:, None] + squared_lengths(Z))
    exponents = np.maximum(lengths - 2 * gamma * kernels.linear(X, Z), 0)
    near = np.nonzero((lengths > FAR) & (exponents < 40 + 1e-12 * lengths))
    exponents[near] = gamma * distances(X, near[0], Z, near[1])
    return np.where(exponents > 230, 0, np.exp(-np.minimum(exponents, 230)))


def squared_lengths(X: Any) -> Array:
    """‖x‖² for each row."""
    return squared_norms(as_rows(X))


def distances(X: Any, rows: Array, Z: Any, columns: Array) -> Array:
    """‖x − z‖² for listed pairs, the slow and accurate way."""
    out = np.empty(len(rows))
    for start in range(0, len(rows), 2048):
        part = slice(start, start + 2048)
        out[part] = squared_lengths(X[rows[part]] - Z[columns[part]])
    return out


def checked_call(function: Callable[[Any, Any], Any], X: Any, Z: Any) -> Array:
    """Call the user's kernel, and refuse an answer that is no Gram matrix."""
    values, shape = function(X, Z), (X.shape[0], Z.shape[0])
    values = np.asarray(values.toarray() if sparse.issparse(values) else values, dtype=float)
    if values.shape != shape:
        raise ValueError(
            f"kernel(X, Z) must return one value for each row of X and each row of Z, here shape "
            f"{shape}, but it returned shape {values.shape}."
        )
    if not np.isfinite(values).all():
        raise ValueError("kernel(X, Z) returned NaN or infinity. Every value must be finite.")
    return values
