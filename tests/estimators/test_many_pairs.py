"""However the pairs of classes are solved, each must get the machine that it would get alone."""

import tracemalloc
from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

from svmkit import SVC, NuSVC, kernels
from svmkit.estimators import pairs

# classes, rows in each, and the way that their pairs should take
WAYS = [(4, 30, "in_batches"), (12, 20, "in_batches"), (16, 140, "in_batches")]
WAYS += [(6, 200, "on_shared_squares"), (6, 400, "on_shared_squares"), (3, 400, None)]


def classes(k, each, spread=1.0):
    rng = np.random.default_rng(k)
    y = rng.permutation(np.arange(k * each) % k)
    return rng.normal(size=(k * each, 6)) + spread * rng.normal(size=(k, 6))[y], y


@pytest.fixture
def taken(monkeypatch):
    """The first runs that a fit made, by the name of the way that made them."""
    runs = {}

    def watch(name, way):
        def watched(*arguments):
            runs[name] = way(*arguments)
            return runs[name]

        monkeypatch.setattr(pairs, name, watched)

    for name in "in_batches", "on_shared_squares":
        watch(name, getattr(pairs, name))
    return runs


def assert_as_if_alone(model, X, y, weight, atol):
    scores = model.decision_function(X)
    for p, pair in enumerate(combinations(model.classes_, 2)):
        if p % 7 == 0 or p == len(model.intercept_) - 1:
            rows = np.isin(y, pair)
            alone = clone(model).set_params(tol=1e-9).fit(X[rows], y[rows], weight[rows])
            assert_allclose(scores[:, p], -alone.decision_function(X), atol=atol)
            D, gap, best = model.dual_objective_[p], model.duality_gap_[p], alone.dual_objective_
            assert gap <= 0.01 * abs(D)
            assert pytest.approx(best.item(), rel=max(atol, 1e-9)) == D


@pytest.mark.parametrize(("k", "each", "way"), WAYS)
@pytest.mark.parametrize("model", [SVC(C=3), NuSVC(nu=0.6)], ids=["C", "nu"])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
def test_each_pair_gets_its_own_optimum(taken, k, each, way, model, form):
    X, y = classes(k, each)
    X[::9], y[::9] = X[1::9][: len(X[::9])], y[1::9][: len(X[::9])]  # some rows are copies
    weight = np.random.default_rng(0).choice([0.8, 1.2], len(y))
    model = clone(model).set_params(gamma=0.1, decision_function_shape="ovo")
    model.fit(form(X), y, weight)
    assert list(taken) == [way] * bool(way)
    assert not way or np.mean([run.converged for run in taken[way].values()]) > 0.8
    exact = k <= 10 and len(y) <= 2000
    assert_as_if_alone(model, X, y, weight, atol=1e-8 if exact else 5e-3)


@pytest.mark.parametrize(("k", "each", "way"), [WAYS[0], WAYS[4]])
def test_a_pair_that_needs_more_than_its_first_run_is_finished(taken, k, each, way):
    X, y = classes(k, each, spread=0.5)
    X[:, 0] *= 300  # a ridge, which pair steps cannot climb
    model = SVC(kernel="linear", decision_function_shape="ovo").fit(X, y)
    assert not all(run.converged for run in taken[way].values())
    assert_as_if_alone(model, X, y, np.ones(len(y)), atol=1e-5 if len(y) <= 2000 else 1e-2)


@pytest.mark.parametrize(("k", "each", "way"), WAYS[1::2])
def test_other_ways_to_give_the_kernel_agree(taken, k, each, way):
    X, y = classes(k, each)
    named = SVC(gamma=0.1, tol=1e-8).fit(X, y).decision_function(X)
    K = kernels.gaussian(X, X, 0.1)
    for kernel, data in ("precomputed", K), (lambda A, B: kernels.gaussian(A, B, 0.1), X):
        taken.clear()
        model = SVC(kernel=kernel, tol=1e-8).fit(data, y)
        assert list(taken) == [way] * bool(way)
        assert_allclose(model.decision_function(data), named, atol=1e-6)


@pytest.mark.parametrize(("k", "each", "way"), WAYS[2:5])
def test_threads_change_no_digit(k, each, way):
    X, y = classes(k, each)
    with threadpool_limits(1):
        alone = SVC().fit(X, y)
    assert_array_equal(SVC().fit(X, y).dual_coef_, alone.dual_coef_)


@pytest.mark.parametrize(("k", "each", "way"), WAYS[1::2])
def test_max_iter_holds_for_every_pair(k, each, way):
    with pytest.warns(ConvergenceWarning, match="Raise max_iter"):
        assert SVC(max_iter=5).fit(*classes(k, each)).n_iter_.max() == 5


@pytest.mark.parametrize(("k", "each", "way"), WAYS[1::2])
def test_the_progress_bar_reaches_its_end(k, each, way, capsys):
    SVC(verbose=True).fit(*classes(k, each))
    assert "100%" in capsys.readouterr().err


def test_separate_classes_are_not_given_whole_matrices(taken):
    SVC().fit(*classes(6, 1000, spread=30))
    assert not taken


@pytest.mark.parametrize(("k", "each"), [(20, 150), (6, 1200)])
def test_cache_size_holds(k, each):
    X, y = classes(k, each)
    SVC().fit(X[:900], y[:900])  # compiling takes memory too
    tracemalloc.start()
    SVC(cache_size=5).fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 25e6  # with the default cache_size, each takes over 35e6


def test_overflow_is_refused():
    X, y = classes(4, 30)
    with pytest.raises(ValueError, match="overflow"):
        SVC(kernel="poly", gamma=1e200).fit(X, y)
