"""What all the estimators share: scikit-learn's protocol, from ``fit`` to ``predict``.

Nothing here knows of kernels. A subclass supplies ``_fit(data)``, which ends by calling
``_record``, and ``_scores(X)``, which returns one column for each binary problem.
"""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import combinations
from numbers import Integral
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.utils.validation import check_array, validate_data

from svmkit.checks import (
    NON_NEGATIVE,
    POSITIVE,
    Rule,
    canonical,
    check_memory,
    is_clean,
    of_one_type,
    one_of,
    real,
    sample_weights,
)
from svmkit.kernels import Array


class Data(NamedTuple):
    """A checked training set, without its rows of weight 0."""

    X: Any  #: float64: a C-ordered array, or a canonical CSR matrix
    y: Array  #: targets, or positions in ``classes_``
    weight: Array  #: sample weight times class weight: what multiplies C
    copies: Array  #: sample weight alone: what statistics of the data use
    index: Array  # type: ignore[assignment]  #: each row's number in the user's X
    n: int = 0  #: how many rows the user's X has


class SVM(BaseEstimator):
    """The base of all the estimators."""

    n_features_in_: int
    _rules: ClassVar[dict[str, Rule]] = {
        "C": POSITIVE,
        "tol": POSITIVE,
        "epsilon": NON_NEGATIVE,
        "max_iter": real(lambda n: n >= -1 and isinstance(n, Integral), "a whole number, or -1"),
        "verbose": (lambda value: isinstance(value, Integral | np.bool_), "True or False"),
        "decision_function_shape": one_of("ovr", "ovo"),
        "class_weight": (
            lambda value: value is None or isinstance(value, dict) or str(value) == "balanced",
            "None, 'balanced' or a dict from labels to weights",
        ),
    }

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Train on the rows of ``X``. If this fails or is interrupted, nothing changes.

        Parameters
        ----------
        X : array, sparse matrix or DataFrame of shape (n, d)
            The training points.
        y : array of shape (n,)
            Their labels or targets.
        sample_weight : array of shape (n,), optional
            A row of weight k counts as k copies of itself, and a row of weight 0 as deleted.
        """
        for name, value in vars(self).items():
            if name in self._rules and not self._rules[name][0](value):
                raise ValueError(f"{name} must be {self._rules[name][1]}, not {value!r}.")
        draft = object.__new__(type(self))
        draft.__dict__.update({name: v for name, v in vars(self).items() if not name.endswith("_")})
        try:
            draft._fit(draft._training_data(X, y, sample_weight))
        except SystemError as error:
            # Numba can wrap Ctrl-C in these, and a grid search would take one for a failed fit.
            cause: BaseException | None = error
            while isinstance(cause, SystemError):
                cause = cause.__cause__
            if isinstance(cause, KeyboardInterrupt):
                raise cause from None
            raise
        self.__dict__ = draft.__dict__
        return self

    def _store(self, arguments: dict[str, Any]) -> None:
        """Keep the arguments of ``__init__`` untouched, as scikit-learn requires."""
        self.__dict__.update({name: value for name, value in arguments.items() if name != "self"})

    def _fit(self, data: Data) -> None:
        raise NotImplementedError

    def _scores(self, X: Any) -> Array:
        raise NotImplementedError

    def _rows(self, X: Any, reset: bool) -> Any:
        """Check X, and return it as a C-ordered array of floats or a canonical CSR matrix."""
        # On a small job scikit-learn's checks take longer than the work, so a clean X skips them.
        csr = sparse.issparse(X) and (X.format, X.ndim, X.dtype) == ("csr", 2, float)
        clean = is_clean(X.data, 1, "f") if csr else is_clean(X, 2, "f")
        clean = clean and not hasattr(self, "feature_names_in_")
        if clean and reset:
            self.n_features_in_ = X.shape[1]
        if clean and X.shape[1] == getattr(self, "n_features_in_", None):
            return canonical(X) if csr else np.ascontiguousarray(X, dtype=float)
        if not reset and sparse.issparse(X) and X.shape[-1] < self.n_features_in_:
            raise ValueError(
                f"X has {X.shape[-1]} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input. If X comes from a LIBSVM file that "
                f"lacks the last ones, use read_libsvm(path, n_features={self.n_features_in_})."
            )
        X = validate_data(self, X, reset=reset, accept_sparse="csr", dtype=np.float64, order="C")
        return canonical(X)

    def _training_data(self, X: Any, y: Any, sample_weight: Any) -> Data:
        if not isinstance(self, Classifier | Regressor):
            y = None
        elif not is_clean(y, 1, "biufU"):
            y = validate_data(self, y=of_one_type(y), y_numeric=isinstance(self, Regressor))
        X = self._rows(X, reset=True)
        n = X.shape[0]
        if y is not None and len(y) != n:
            raise ValueError(f"X has {n} rows but y has {len(y)}: give one y for each row.")
        check_memory(
            4 * X.shape[-1],
            f"Working with {X.shape[-1]:,} features",
            "Look for a stray feature index, or drop the empty columns.",
        )
        copies = sample_weights(sample_weight, n)
        y, weight = (np.zeros(n), copies) if y is None else self._targets(y, copies)
        index = np.flatnonzero(weight)
        X = X if len(index) == n else X[index]
        return Data(X, y[index], weight[index], copies[index], index, n)

    def _targets(self, y: Array, copies: Array) -> tuple[Array, Array]:
        """Return y as the solver wants it, and each row's whole weight."""
        if not is_clean(y, 1, "biuf"):
            y = check_array(y, ensure_2d=False, dtype=float, input_name="y")
        return y.astype(float), copies

    def _checked_scores(self, X: Any, then: Callable[[Array], Array] = np.asarray) -> Array:
        """Score X in batches, since many classes make very many scores; ``then`` digests each."""
        if not hasattr(self, "dual_objective_"):
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet: call fit first.")
        X = self._rows(X, reset=False)
        n, batch, results = X.shape[0], 1 + 2**22 // len(self.dual_objective_), []
        for start in range(0, n, batch):
            scores = self._scores(X if n <= batch else X[start : start + batch])
            if not np.isfinite(scores).all():
                raise ValueError("The scores overflow: scale X as the training data was scaled.")
            results.append(then(scores))
        return np.concatenate(results)

    @contextmanager
    def _progress(self, problems: int) -> Iterator[Callable[[int, float], None] | None]:
        """Yield ``show(problem number, relative gap)``, or None unless ``verbose`` is set."""
        if not self.verbose:
            yield None
            return
        from tqdm import tqdm  # only now, to keep the import of svmkit quick

        layout = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}{postfix}"
        with tqdm(desc=type(self).__name__, total=problems, bar_format=layout, miniters=0) as bar:

            def show(number: int, gap: float) -> None:
                closed = np.clip(-np.log10(max(1e-3, gap)) / 3, 0, 1)  # from 100% to 0.1%
                bar.set_postfix_str(f"duality gap {gap:.2%}", refresh=False)
                bar.update(max(0, min(number + closed, problems - 1e-9) - bar.n))

            yield show
            bar.n = problems

    def _record(self, results: Sequence[Any]) -> None:
        """Keep each binary problem's ``objective``, ``gap`` and ``steps``.

        Warn if one has not ``converged``.
        """
        self.dual_objective_ = np.array([result.objective for result in results])
        self.duality_gap_ = np.array([result.gap for result in results])
        steps = np.array([max(1, result.steps) for result in results])
        self.n_iter_ = steps if isinstance(self, Classifier) else int(steps[0])
        if failed := [result for result in results if not result.converged]:
            worst = max(failed, key=lambda result: result.gap)
            limited = 0 <= self.max_iter <= worst.steps
            warnings.warn(
                f"{type(self).__name__} stopped short of the optimum: the duality gap is "
                f"{worst.gap:.3g}, on a dual objective of {worst.objective:.3g}. "
                + ("Raise max_iter, or scale" if limited else "Scale")
                + " the features (with StandardScaler, say), or ask for a softer margin.",
                ConvergenceWarning,
                stacklevel=4,
            )

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


class Regressor(RegressorMixin, SVM):
    """The base of the regressors."""

    def predict(self, X: Any) -> Array:
        """Return f(x) for each row of ``X``."""
        return self._checked_scores(X)[:, 0]


class Classifier(ClassifierMixin, SVM):
    """The base of the classifiers: one binary problem for each pair of classes (chapter 12)."""

    def decision_function(self, X: Any) -> Array:
        """Return the scores of the rows of ``X``.

        With two classes this is f(x), positive for ``classes_[1]``. With more, each class has
        a column: its votes, plus less than a third of a vote for its confidence. Under
        ``decision_function_shape="ovo"`` each pair has a column, positive for its first class.
        """
        by_pair = getattr(self, "decision_function_shape", "ovr") == "ovo"
        scores = self._checked_scores(X, np.asarray if by_pair else self._votes)
        return scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, X: Any) -> Array:
        """Return the class of each row of ``X``: the one with the highest score."""
        votes = self._checked_scores(X, self._votes)
        if len(self.classes_) == 2:
            return self.classes_[(votes[:, 0] > 0).astype(int)]
        return self.classes_[votes.argmax(axis=1)]

    def _votes(self, scores: Array) -> Array:
        k = len(self.classes_)
        if k == 2:
            return scores
        sides = _sides(k)
        # Wins count +1 and losses −1, out of the k − 1 contests that each class enters.
        votes = (np.where(scores >= 0, 1.0, -1.0) @ sides + k - 1) / 2
        confidence = scores @ sides
        return votes + confidence / (3 * (np.abs(confidence) + 1))

    def _pairs(self, y: Array, by_class: bool = False) -> Iterator[tuple[Array, Array]]:
        """Yield the rows and the labels ±1 of each binary problem, with scikit-learn's signs.

        Rows whose y is −1 are left out. The rest are in order, or with ``by_class`` class by class.
        """
        k, n, signs = len(self.classes_), len(y), np.repeat([1.0, -1.0], len(y))
        for a, b in combinations([(y == i).nonzero()[0] for i in range(k)], 2):
            rows, labels = np.concatenate([a, b]), signs[n - len(a) : n + len(b)]
            if not by_class:
                order = rows.argsort(kind="stable")
                rows, labels = rows[order], labels[order]
            yield rows, -labels if k == 2 else labels

    def _targets(self, y: Array, copies: Array) -> tuple[Array, Array]:
        if y.dtype.kind == "f" and (y % 1).any():
            raise ValueError(
                "Unknown label type: y is continuous, with fractions such as "
                f"{y[y % 1 != 0][0]:g}. Use a regressor, or give the labels as text."
            )
        try:
            labels = np.unique(y)
        except TypeError as error:
            raise ValueError(f"The labels cannot be sorted ({error}): give them as text.") from None
        y = labels.searchsorted(y)
        totals = np.bincount(y, copies)
        factors = self._class_weights(labels.tolist(), totals)
        present = totals * factors > 0
        self.classes_, self.class_weight_ = labels[present], factors[present]
        k = len(self.classes_)
        if k < 2:
            raise ValueError(
                f"A classifier needs two classes or more, but the rows with weight above 0 hold "
                f"{k} class: {self.classes_.tolist()}. For one class, use OneClassSVM."
            )
        check_memory(
            k * max(len(y), 16 * k),
            f"Setting {k:,} classes against each other",
            "If y holds quantities, use a regressor.",
        )
        return (np.cumsum(present) - 1)[y], copies * factors[y]

    def _class_weights(self, labels: list[Any], totals: Array) -> Array:
        if self.class_weight == "balanced":
            return totals[totals > 0].mean() / np.where(totals > 0, totals, np.inf)
        given = self.class_weight or {}
        # A fold of a cross-validation may lack a class, so an extra key alone is no mistake.
        if (unknown := given.keys() - set(labels)) and set(labels) - given.keys():
            raise ValueError(f"class_weight names {unknown}, but the classes are {labels}.")
        if not all(map(NON_NEGATIVE[0], given.values())):
            raise ValueError(f"Each class_weight must be {NON_NEGATIVE[1]}, not {given}.")
        return np.array([given.get(label, 1) for label in labels], dtype=float)


@cache
def _sides(k: int) -> Any:
    """A row for each pair of k classes, with +1 under its first class and −1 under its second."""
    classes = sparse.eye_array(k, format="csr")
    first, second = np.triu_indices(k, 1)
    sides = classes[first] - classes[second]
    return sides.toarray() if k <= 50 else sides
