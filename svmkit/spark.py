"""The exact kernel SVM on a Spark DataFrame (chapter 14).

The driver solves the problem on a working set. The executors score all the other rows, whose
multipliers are 0, and send the worst violators of the optimality conditions. When there are none,
the solution on the working set is the solution on all the rows.
"""

import os
import shutil
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import combinations
from numbers import Integral
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from sklearn.base import clone, is_classifier
from sklearn.utils.validation import check_is_fitted

from svmkit import SVC, SVR, duals
from svmkit import _spark_rows as read
from svmkit._spark_rows import Rows
from svmkit.estimators.kernel_model import line_of
from svmkit.estimators.rows import variance
from svmkit.kernels import Array
from svmkit.solver.driver import AIM
from svmkit.solver.problem import Problem, demands, duality_gap, intercepts

MOST_CLASSES = 200

Limits: TypeAlias = tuple[Array, Array]  # floors on b, or negated ceilings, and whose they are


class Round(NamedTuple):
    """One solve on the driver, and what the executors made of it."""

    model: Any  #: the estimator fitted to ``held``; in the last round, the finished model
    held: Rows  #: the working set, with its ``index``, ``X`` and ``y``
    sent: int  #: how many of those rows were sent to the driver for this round
    violation: float  #: b_low − b_high over all the rows, for the worst pair of classes


def fit(
    estimator: Any, df: Any, *, features: str = "features", label: str = "label",
    batch: int = 2000, max_support: int = 50_000,
) -> Any:  # fmt: skip
    """Train an ``SVC`` or ``SVR`` on a DataFrame, to the optimum that a local fit would reach.

    Parameters
    ----------
    estimator : SVC or SVR
        With any kernel but "precomputed". ``gamma="scale"``, ``class_weight="balanced"``, ``tol``
        and ``duality_gap_`` count all the rows. If the fit fails, it is left unchanged.
    df : pyspark.sql.DataFrame
        The training set. It is read once and cached on the executors, which need svmkit installed.
    features, label : str
        The column of vectors (dense or sparse) or arrays, and the column of labels or targets.
    batch : int, default=2000
        The most rows sent to the driver in a round, or two for each pair of classes if that is
        more. Besides the support vectors, the driver holds two batches and a row of each class,
        and one batch more for each round in succession that has not raised the dual objective.
    max_support : int, default=50000
        Raise ``ValueError`` if a round ends with more support vectors than this.

    Returns
    -------
    SVC or SVR
        ``estimator``, fitted, with no tie to Spark. ``support_`` counts rows in the DataFrame's
        order, ``rows_sent_`` has an entry for each round, and ``n_iter_`` is the last round's.
    """
    sent = []
    for last in rounds(
        estimator, df, features=features, label=label, batch=batch, max_support=max_support
    ):
        sent.append(last.sent)
    estimator.__dict__ = vars(last.model) | estimator.get_params() | {"rows_sent_": np.array(sent)}
    return estimator


def rounds(
    estimator: Any, df: Any, *, features: str = "features", label: str = "label",
    batch: int = 2000, max_support: int = 50_000,
) -> Iterator[Round]:  # fmt: skip
    """Do the work of :func:`fit` on a copy of ``estimator``, and yield each :class:`Round`."""
    from pyspark import StorageLevel

    if not isinstance(estimator, SVC | SVR):
        raise TypeError(f"The estimator must be svmkit's SVC or SVR, not {type(estimator)}.")
    if estimator.kernel == "precomputed":
        raise ValueError("kernel='precomputed' needs all the rows at once: name a kernel instead.")
    for name, value in {"batch": batch, "max_support": max_support}.items():
        if not isinstance(value, Integral) or value < 2:
            raise ValueError(f"{name} must be a whole number, 2 or more, not {value!r}.")
    targets = read.label_column(df, label, is_classifier(estimator))
    records = df.select(*read.vector_parts(df, features), targets).rdd
    blocks = records.mapPartitionsWithIndex(partial(read.blocks, features=features, label=label))
    blocks.persist(StorageLevel.MEMORY_AND_DISK)
    try:
        yield from _grow(estimator, blocks, features, batch, max_support)
    finally:
        blocks.unpersist()


def _grow(
    estimator: Any, blocks: Any, features: str, batch: int, max_support: int
) -> Iterator[Round]:
    """Solve, look for violators, and swap them for idle rows, until there are none."""
    template, starts, n, anchors = _survey(estimator, blocks, features)
    data = blocks.map(partial(read.numbered, starts=starts))
    sample = np.random.default_rng(0).choice(n, min(n, max(0, batch - len(anchors))), replace=False)
    wanted, best, tol = np.union1d(anchors, sample), -np.inf, template.tol
    kept: list[Rows] = []
    while True:
        held = read.join(kept + data.map(partial(_fetch, wanted=wanted)).collect())
        model, sent = clone(template).fit(held.X, held.y), len(wanted)
        if len(model.support_) > max_support:
            raise ValueError(
                f"There are {len(model.support_):,} support vectors so far, too many for the "
                f"driver: max_support is {max_support:,}. Raise it, train on a sample, or use a "
                "linear model. In a regression, a larger epsilon gives fewer."
            )
        each = max(1, batch // (2 * len(model.intercept_)))
        search = partial(_candidates, model=model, held=held.index, each=each)
        outside = data.map(search).treeReduce(partial(_merge, each=each))
        inside = list(_problems(model, held, model.support_))
        limits = _limits(inside, np.arange(len(held.y)))
        # A row for each binary problem, of b_low and −b_high, both measured from intercept_.
        tops = np.reshape([values[0] for values, _ in _merge(limits, outside, 1)], (-1, 2))
        unit = inside[0].problem.unit
        if not len(wanted := _violators(outside, tops, tol * unit)):
            _certify(model, data, held, inside, tops)
            if (model.duality_gap_ > AIM * np.abs(model.dual_objective_)).any():
                tol = 0  # as in a local fit, an open gap overrules tol
                wanted = _violators(outside, tops, tol)
        if not len(wanted):
            model.support_, model.shape_fit_ = held.index[model.support_], (n, held.X.shape[1])
        yield Round(model, held, sent, float(tops.sum(axis=1).max()))
        if not len(wanted):
            return
        # Rows may leave only after a new record for D. Then no working set can come round again.
        if (total := model.dual_objective_.sum()) > best:
            best, urgency = total, np.full(len(held.y), -np.inf)
            for values, positions in limits:
                np.maximum.at(urgency, positions, values)
            urgency[model.support_] = urgency[np.isin(held.index, anchors)] = np.inf
            held = held.take(np.argsort(-urgency)[: np.isposinf(urgency).sum() + batch])
        elif len(held.y) > max_support + 2 * batch:
            raise ValueError(
                f"The rounds have stopped raising the dual objective, and {len(held.y):,} rows are "
                "too many for the driver. Remove any max_iter, scale the features, use a positive "
                "semidefinite kernel, or raise max_support."
            )
        kept = [held]


class _Binary(NamedTuple):
    """Some rows' part in a binary problem. The errors include ``intercept_``."""

    problem: Problem
    alpha: Array
    E: Array


def _problems(model: Any, rows: Rows, support: Array | None = None) -> Iterator[_Binary]:
    """Each binary problem on some rows. ``support`` places the model's support vectors in them."""
    beta = np.zeros((len(model.dual_coef_), len(rows.y)))
    if support is not None:
        beta[:, support] = model.dual_coef_
    if not is_classifier(model):
        problem = duals.regression(rows.y, np.full(len(rows.y), float(model.C)), model.epsilon)
        alpha = np.maximum(0, problem.y * beta[0, problem.row])
        yield _Binary(problem, alpha, model.predict(rows.X)[problem.row] - problem.target)
        return
    scores = model.decision_function(rows.X).reshape(len(rows.y), -1)
    # A class of weight 0 is not among classes_, and its rows belong to no problem.
    owner = np.where(np.isin(rows.y, model.classes_), model.classes_.searchsorted(rows.y), -1)
    pairs = zip(combinations(range(len(model.classes_)), 2), model._pairs(owner), strict=True)
    for p, ((i, j), (members, y)) in enumerate(pairs):
        problem = duals.classification(y, model.C * model.class_weight_[owner[members]])
        alpha = np.abs(beta[line_of(owner[members], i, j), members])
        yield _Binary(problem._replace(row=members), alpha, scores[members, p] - y)


def _limits(problems: Iterable[_Binary], index: Array) -> list[Limits]:
    """For each binary problem, its floors and then its negated ceilings, with −∞ for none."""
    limits = []
    for binary in problems:
        (floors, ceilings), rows = demands(*binary), index[binary.problem.row]
        limits += [(floors, rows), (-ceilings, rows)]
    return limits


def _candidates(rows: Rows, model: Any, held: Array, each: int) -> list[Limits]:
    """On an executor: the highest floors and lowest ceilings of the rows that are not held."""
    return [
        _highest(np.where(np.isin(index, held), -np.inf, values), index, each)
        for values, index in _limits(_problems(model, rows), rows.index)
    ]


def _highest(values: Array, index: Array, each: int) -> Limits:
    top = np.argsort(-values, kind="stable")[:each]
    return values[top], index[top]


def _merge(first: list[Limits], second: list[Limits], each: int) -> list[Limits]:
    pairs = zip(first, second, strict=True)
    return [_highest(np.r_[u, v], np.r_[i, j], each) for (u, i), (v, j) in pairs]


def _violators(candidates: list[Limits], tops: Array, tol: float) -> Array:
    """The rows whose limit crosses the opposite threshold by more than ``tol``."""
    pairs = zip(candidates, tops[:, ::-1].ravel(), strict=True)
    return np.unique(np.concatenate([i[values + rival > tol] for (values, i), rival in pairs]))


def _fetch(rows: Rows, wanted: Array) -> Rows:
    return rows.take(np.flatnonzero(np.isin(rows.index, wanted)))


def _certify(model: Any, data: Any, held: Rows, inside: list[_Binary], tops: Array) -> None:
    """Make the model's b and its duality gap those of the whole training set."""
    gaps = np.zeros(len(inside))
    for p, (binary, top) in enumerate(zip(inside, tops, strict=True)):
        shift = intercepts(*binary, top[:1], -top[1:])
        model.intercept_[p] += shift[0]
        gaps[p] = duality_gap(*binary, shift)
    gaps += data.map(partial(_gaps, model=model, held=held.index)).treeReduce(np.add)
    # The solver's own figure allows for rounding, and is NaN if the kernel has no certificate.
    model.duality_gap_ = np.maximum(model.duality_gap_, gaps)


def _gaps(rows: Rows, model: Any, held: Array) -> Array:
    """On an executor: what the rows that are not held add to each binary problem's gap."""
    rows = rows.take(np.flatnonzero(~np.isin(rows.index, held)))
    if not len(rows.y):
        return np.zeros(len(model.intercept_))
    return np.array([duality_gap(*binary, np.zeros(1)) for binary in _problems(model, rows)])


def _census(block: Any, classify: bool) -> Any:
    """On an executor: a block's shape, and each class's first row, count, mean and variance."""
    key, content = block
    if isinstance(content, ValueError):
        return content
    X, y = content
    labels, first, owner = np.unique(y if classify else 0 * y, True, True)
    if len(labels) > MOST_CLASSES:
        return ValueError(f"There are over {MOST_CLASSES} classes. For quantities, use SVR.")
    parts = (X[owner == c] for c in range(len(labels)))
    moments = [(Z.shape[0], Z.mean(), variance(Z, np.ones(Z.shape[0]))) for Z in parts]
    return key, X.shape, list(zip(labels.tolist(), first, moments, strict=True))


def _survey(estimator: Any, blocks: Any, features: str) -> tuple[Any, dict[Any, int], int, Array]:
    """Settle whatever depends on all the rows.

    Return the estimator for a working set, where each block starts, n, and a row of each class.
    """
    reports = blocks.map(partial(_census, classify=is_classifier(estimator))).collect()
    if not reports:
        raise ValueError("The DataFrame has no rows.")
    if faults := [report for report in reports if isinstance(report, ValueError)]:
        raise faults[0]
    d = read.one_width({shape[1] for _, shape, _ in reports}, features)
    model, weights = clone(estimator), getattr(estimator, "class_weight", None)
    n, starts, moments = 0, {}, []
    anchors: dict[Any, int] = {}
    counts: Counter[Any] = Counter()
    for key, shape, classes in reports:
        for label, first, moment in classes:
            anchors.setdefault(label, n + first)
            counts[label] += moment[0]
            if not isinstance(weights, dict) or weights.get(label) != 0:  # else as if deleted
                moments.append(moment)
        starts[key], n = n, n + shape[0]
    if model.gamma == "scale" and moments:
        count, mean, within = np.transpose(moments)
        between = (mean - np.average(mean, weights=count)) ** 2
        model.gamma = float(1 / (d * np.average(within + between, weights=count) or 1))
    if weights == "balanced":
        model.class_weight = {label: n / (len(counts) * count) for label, count in counts.items()}
    if is_classifier(model):
        model.decision_function_shape = "ovo"
    return model, starts, n, np.array(list(anchors.values()))


def predict(model: Any, df: Any, *, features: str = "features") -> Any:
    """Return ``df`` with a ``prediction`` column, and for a classifier a ``score`` column too.

    ``model`` is any fitted svmkit estimator, wherever it was trained. ``score`` is its
    ``decision_function``: a number for two classes, and an array for more. The executors do the
    work when the result is used, and it is then that a null or a wrong length raises an error.
    """
    from pyspark.sql import types

    check_is_fitted(model)
    parts = read.vector_parts(df, features)
    added: dict[str, Any] = {"prediction": types.DoubleType()}
    if is_classifier(model):
        kinds = {str: types.StringType(), bool: types.BooleanType(), int: types.LongType()}
        added["prediction"] = kinds.get(type(model.classes_.tolist()[0]), types.DoubleType())
        many = len(model.classes_) > 2
        added["score"] = types.ArrayType(types.DoubleType()) if many else types.DoubleType()
    if taken := [name for name in df.columns if name.lower() in added]:
        raise ValueError(f"The DataFrame already has the columns {taken}: rename or drop them.")

    def scored(records: Any) -> Iterator[tuple]:
        for chunk in read.chunks(records):
            X = read.matrix(chunk, features)
            if "score" not in added:
                columns = [model.predict(X).astype(float)]
            elif (score := model.decision_function(X)).ndim == 1:  # no need to score again
                columns = [model.classes_[(score > 0).astype(int)], score]
            else:
                columns = [model.predict(X), score]
            for record, *values in zip(chunk, *(c.tolist() for c in columns), strict=True):
                yield (*record[3:], *values)

    schema = types.StructType([*df.schema, *(types.StructField(*item) for item in added.items())])
    records = df.select(*parts, "*").rdd
    return df.sparkSession.createDataFrame(
        records.mapPartitions(scored), schema, verifySchema=False
    )


def local_session(master: str = "local[2]", log: str = os.devnull) -> Any:
    """Start Spark on this machine, listening on loopback only. Java's messages go to ``log``."""
    from pyspark.sql import SparkSession

    if not (os.environ.get("JAVA_HOME") or shutil.which("java")):
        raise RuntimeError("Spark needs Java 17 or later: put java on the path, or set JAVA_HOME.")
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
    settings: dict[str, Any] = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.enabled": False,
        "spark.ui.showConsoleProgress": False,
        "spark.sql.shuffle.partitions": 2,
    }
    with open(log, "ab") as file, open(os.dup(2), "wb") as stderr:
        os.dup2(file.fileno(), 2)  # Java keeps the stream that it starts with
        try:
            return SparkSession.builder.master(master).config(map=settings).getOrCreate()
        finally:
            os.dup2(stderr.fileno(), 2)
