"""Preparing the rows of X for a kernel: their spread, their centre and their duplicates."""

from typing import Any

import numpy as np
from scipy import sparse

from svmkit.kernels import Array
from svmkit.solver.tiles import squared_lengths


def variance(X: Any, weight: Array) -> float:
    """The variance of all the entries of X, with each row counted ``weight`` times."""
    share, d = weight / weight.sum(), X.shape[1]
    mean = share @ (X @ np.ones(d)) / d
    if not sparse.issparse(X):
        return share @ squared_lengths(X - mean) / d
    stored = sparse.csr_matrix((X.data - mean, X.indices, X.indptr), X.shape)
    return share @ (squared_lengths(stored) + (d - np.diff(X.indptr)) * mean**2) / d


def centre(X: Any) -> Array:
    """The mean of each feature that lies far from 0 for its spread, and 0 for the others.

    An offset takes digits away from the kernel values. A feature with one has hardly any zeros,
    so removing it keeps a sparse matrix sparse.
    """
    if sparse.issparse(X):
        sums, squares = (np.bincount(X.indices, v, X.shape[1]) for v in (X.data, X.data**2))
    else:
        sums, squares = np.ones(len(X)) @ X, np.einsum("ij,ij->j", X, X)
    mean = sums / X.shape[0]
    return np.where(mean * sums > 0.9 * squares, mean, 0)


def shifted(X: Any, origin: Array) -> Any:
    """X with ``origin`` taken from every row."""
    if not origin.any():
        return X
    if not sparse.issparse(X):
        return X - origin
    return X - sparse.csr_matrix(np.ones((X.shape[0], 1))) @ sparse.csr_matrix(origin)


def originals(X: Any, y: Array) -> Array | None:
    """For each row, the first row with the same x and y; or None if all rows differ."""
    # Equal rows have equal projections, so sorting by one brings them together.
    direction = np.sin(np.arange(1, X.shape[1] + 1))
    key = X @ direction if sparse.issparse(X) else np.einsum("ij,j->i", X, direction)
    if np.diff(np.sort(key)).all():
        return None
    order = np.lexsort((key, y))
    suspects = np.flatnonzero(key[order[1:]] == key[order[:-1]])
    this, next_ = order[suspects], order[suspects + 1]
    differences = np.asarray((X[this] != X[next_]).sum(axis=1)).ravel()
    new = np.ones(len(y), bool)
    new[suspects + 1] = (differences > 0) | (y[this] != y[next_])
    first = np.empty(len(y), int)
    first[order] = order[new][np.cumsum(new) - 1]
    return first


def share_out(beta: Array, owner: Array, bound: Array) -> Array:
    """Split the coefficients of merged rows among their copies, using as few as can hold them."""
    out, left = beta[owner], np.abs(beta)
    for i in np.flatnonzero((out != 0) & (np.bincount(owner)[owner] > 1)):
        rest, crumb = left[owner[i]], 1e-13 * abs(out[i])
        part = 0 if rest < crumb else bound[i] if rest > bound[i] - crumb else rest
        out[i], left[owner[i]] = np.copysign(part, out[i]), rest - part
    return out
