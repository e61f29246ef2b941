"""What is timed: the cases, and the data that each runs on."""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn import datasets
from sklearn.preprocessing import minmax_scale, normalize, scale

from svmkit import read_libsvm

MOST_ROWS = 20_000  # of a file that is not listed below, so that LIBSVM can finish


class Case(NamedTuple):
    """An estimator with its parameters, on the first ``rows`` of a shuffled data set."""

    work: str  #: "kernel", "small", "grid", "row", "linear" or "memory"
    data: str
    estimator: str
    parameters: dict[str, Any]
    rows: int | None = None


HINGE2, TUBE2 = {"loss": "squared_hinge"}, {"loss": "squared_epsilon_insensitive"}
CASES = [
    Case("kernel", "narrow", "SVC", {}, 20_000),
    Case("kernel", "narrow", "SVC", {"kernel": "precomputed"}, 5000),
    Case("kernel", "narrow", "NuSVC", {}, 8000),
    Case("kernel", "narrow", "OneClassSVM", {"nu": 0.1}, 15_000),
    Case("kernel", "wide", "SVC", {}),
    Case("kernel", "ten", "SVC", {}),
    Case("kernel", "blobs", "SVC", {}),
    Case("kernel", "words", "SVC", {}, 6000),
    Case("kernel", "friedman", "SVR", {}, 10_000),
    Case("kernel", "a9a", "SVC", {"gamma": 0.05}, 20_000),
    Case("kernel", "a9a", "SVC", {"kernel": "poly"}, 10_000),
    Case("kernel", "a9a", "SVC", {"kernel": "sigmoid", "gamma": 0.01}, 10_000),
    Case("kernel", "a4a", "SVC", {"kernel": "linear"}),
    Case("kernel", "w8a", "SVC", {"gamma": 0.05}, 25_000),
    Case("kernel", "sms_spam", "SVC", {}),
    Case("kernel", "ijcnn1", "SVC", {"C": 32, "gamma": 2}),
    Case("kernel", "svmguide1", "SVC", {"C": 2, "gamma": 2}),
    Case("kernel", "magic04", "SVC", {"C": 10}),
    Case("kernel", "usps", "SVC", {"C": 10}),
    Case("kernel", "letter", "SVC", {"C": 10}),
    Case("kernel", "cadata", "SVR", {}),
    Case("kernel", "abalone", "SVR", {"C": 10}),
    Case("kernel", "cpusmall", "NuSVR", {}),
    Case("small", "iris", "SVC", {}),
    Case("small", "cancer", "SVC", {}),
    Case("small", "digits", "SVC", {}, 1000),
    Case("small", "letter", "SVC", {"C": 10}, 500),
    Case("small", "blobs", "SVC", {}, 1000),
    Case("small", "narrow", "NuSVC", {}, 1000),
    Case("small", "narrow", "OneClassSVM", {"nu": 0.1}, 300),
    Case("small", "friedman", "SVR", {}, 300),
    Case("small", "heart_scale", "SVC", {}),
    Case("small", "concrete", "SVR", {"C": 10}, 1000),
    Case("grid", "cancer", "SVC", {}),
    Case("row", "cancer", "SVC", {}),
    Case("row", "digits", "SVC", {}),
    Case("row", "wide", "SVC", {}, 2000),
    Case("row", "words", "SVC", {}, 500),
    Case("linear", "narrow", "LinearSVC", {}, 100_000),
    Case("linear", "friedman", "LinearSVR", {}),
    Case("linear", "words", "LinearSVR", {"C": 0.1}),
    Case("linear", "a9a", "LinearSVC", {}),
    Case("linear", "a9a", "LinearSVC", HINGE2),
    Case("linear", "w8a", "LinearSVC", {}),
    Case("linear", "sms_spam", "LinearSVC", {}),
    Case("linear", "svmguide1", "LinearSVC", {}),
    Case("linear", "magic04", "LinearSVC", {}),
    Case("linear", "abalone", "LinearSVR", {}),
    Case("linear", "cadata", "LinearSVR", TUBE2),
    Case("memory", "narrow", "SVC", {}),
]


def words(n: int = 20_000, d: int = 5000, length: int = 30) -> tuple[Any, Any]:
    """Sparse rows of unit length, whose features follow Zipf's law, in six ordered classes."""
    rng, often = np.random.default_rng(0), 1 / np.arange(5, d + 5)
    places = np.arange(n).repeat(length), rng.choice(d, n * length, p=often / often.sum())
    X = normalize(sparse.csr_matrix((np.ones(n * length), places), (n, d)))
    mood = scale(X @ rng.normal(size=d)) + 0.3 * rng.normal(size=n)
    return X, np.digitize(mood, [-1, -0.5, 0, 0.5, 1])


classes = partial(datasets.make_classification, random_state=0)
BUILT_IN: dict[str, Callable[[], tuple[Any, Any]]] = {
    "narrow": partial(classes, 300_000, 20, n_informative=10),
    "wide": partial(classes, 4000, 784, n_informative=60, n_redundant=500),
    "ten": partial(classes, 6000, 100, n_informative=30, n_redundant=40, n_classes=10),
    "blobs": partial(datasets.make_blobs, 10_000, 10, centers=3, random_state=0),
    "words": words,
    "friedman": partial(datasets.make_friedman1, 50_000, noise=1, random_state=0),
    "iris": partial(datasets.load_iris, return_X_y=True),
    "cancer": partial(datasets.load_breast_cancer, return_X_y=True),
    "digits": partial(datasets.load_digits, return_X_y=True),
}


def files(folder: Path | None) -> dict[str, Path]:
    """The training files of a folder, by name. NAME.t is a test file, and NAME.md is no data."""
    paths = sorted(folder.iterdir()) if folder else []
    named = {path.name.removesuffix(".gz"): path for path in paths if path.is_file()}
    return {name: path for name, path in named.items() if not name.endswith((".t", ".md"))}


def cases(folder: Path | None) -> list[Case]:
    """The listed cases whose data is at hand, and one with default settings for any other file."""
    found = files(folder)
    chosen = [case for case in CASES if case.data in BUILT_IN or case.data in found]
    for name in sorted(found.keys() - {case.data for case in CASES}):
        y = read(name, folder)[1]
        work = "kernel" if len(y) >= 3000 else "small"
        chosen.append(Case(work, name, "SVC" if are_labels(y) else "SVR", {}, MOST_ROWS))
    return chosen


def load(case: Case, folder: Path | None) -> tuple[Any, Any]:
    """X and y, as every library is given them."""
    X, y = (array[: case.rows] for array in read(case.data, folder))
    if case.parameters.get("kernel") == "precomputed":
        X = (X @ X.T / X.shape[1] + 1) ** 2
    return X, y


@cache
def read(name: str, folder: Path | None) -> tuple[Any, Any]:
    """Shuffle a data set. Unless it is mostly zeros or already scaled, scale it to [−1, 1]."""
    X, y = BUILT_IN[name]() if name in BUILT_IN else read_libsvm(files(folder)[name])
    order = np.random.default_rng(0).permutation(len(y))
    X, y = X[order], y[order]
    if not sparse.issparse(X):
        X = scale(X)
    elif X.nnz > 0.25 * X.shape[0] * X.shape[1]:
        X = X.toarray()
        X = minmax_scale(X, (-1, 1)) if np.abs(X).max() > 2 else X
    else:  # scikit-learn takes only 32-bit indices
        X = sparse.csr_matrix((X.data, X.indices.astype("i4"), X.indptr.astype("i4")), X.shape)
    return X, y if are_labels(y) else scale(y)


def are_labels(y: Any) -> bool:
    """Whether y looks like classes and not quantities."""
    return len(np.unique(y)) <= 26
