"""Inputs that mean the same give the same model."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from svmkit import SVC, SVR, kernels

pytestmark = pytest.mark.filterwarnings("error")

KERNELS = ["linear", "poly", "rbf"]


def assert_same(task, first, second, X, other_X=None, atol=1e-7):
    expected = task.scores(first, X)
    found = task.scores(second, X if other_X is None else other_X)
    assert_allclose(found, expected, atol=atol * max(1, np.abs(expected).max()))


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("empty_columns", [0, 40, 100_000])
def test_sparse_equals_dense(task, kernel, empty_columns):
    X, y = task.data()
    X[X < 0.7] = 0
    X[7] = 0
    S = sparse.hstack([sparse.csr_array((60, empty_columns)), sparse.csr_array(X)], format="csc")
    dense, thin = (task.kind(kernel=kernel, gamma=0.3).fit(A, y) for A in (X, S))
    assert_same(task, dense, thin, X, S)
    assert_same(task, dense, thin, X[:2], S[:2])
    assert sparse.issparse(thin.support_vectors_)


def test_a_model_takes_sparse_and_dense_rows_alike(task):
    X, y = task.data()
    X[:, 2] = np.where(X[:, 2] > 1.5, X[:, 2], 0)
    S = sparse.csr_matrix(X)
    dense, thin = task.kind().fit(X, y), task.kind().fit(S, y)
    assert thin.gamma_ == pytest.approx(1 / (3 * X.var()))
    assert_same(task, dense, thin, X)
    assert_same(task, dense, dense, X, S)


def test_untidy_sparse_rows_are_read_and_left_alone():
    indices = np.array([1, 0, 1, 0, 1], dtype=np.int64)
    S = sparse.csr_array(([1.0, 2, 3, -1, 5], indices, np.array([0, 3, 4, 5])))
    expected = SVR().fit([[2, 4], [-1, 0], [0, 5]], [0, 1, 2])
    assert_allclose(SVR().fit(S, [0, 1, 2]).dual_coef_, expected.dual_coef_)
    assert_array_equal(S.indices, [1, 0, 1, 0, 1])


@pytest.mark.parametrize("kernel", KERNELS)
def test_weights_equal_repeats(task, kernel):
    X, y = task.data()
    copies = np.random.default_rng(1).integers(0, 4, 60)
    weighted = task.kind(kernel=kernel).fit(X, y, sample_weight=copies)
    repeated = task.kind(kernel=kernel).fit(X.repeat(copies, axis=0), y.repeat(copies))
    assert_same(task, weighted, repeated, X)
    assert_allclose(weighted.dual_objective_, repeated.dual_objective_)
    assert copies[weighted.support_].all()


def test_copies_of_a_row_share_its_coefficient_within_their_bounds():
    model = SVC(kernel="linear", C=0.2).fit([[0]] * 4 + [[2]] * 4, [0] * 4 + [1] * 4)
    assert_allclose(model.dual_coef_, [[-0.2, -0.2, -0.1, 0.2, 0.2, 0.1]])


def test_class_weights_equal_sample_weights():
    X, y = np.random.default_rng(0).normal(size=(60, 2)), np.arange(60) % 5 % 3
    copies = 1 + np.arange(60) % 2
    totals = np.bincount(y, copies)
    expected = SVC(gamma=1).fit(X, y, copies * totals.mean() / totals[y]).decision_function(X)
    for weights in "balanced", dict(enumerate(totals.mean() / totals)):
        model = SVC(gamma=1, class_weight=weights).fit(X, y, copies)
        assert_allclose(model.decision_function(X), expected, atol=1e-8)


@pytest.mark.parametrize("kernel", KERNELS)
def test_row_order_does_not_matter(task, kernel):
    X, y = task.data(400)
    order = np.argsort(y)
    models = [task.kind(kernel=kernel).fit(X[rows], y[rows]) for rows in (order, slice(None))]
    assert_same(task, *models, X)


@pytest.mark.parametrize("n", [60, 700])
def test_precomputed_and_callable_equal_built_in(task, n):
    X, y = task.data(n)
    w = np.arange(n) % 3  # the zeros must drop columns of a precomputed matrix too
    built_in = task.kind(gamma=1.0).fit(X, y, w)
    assert_same(task, built_in, task.kind(kernel=kernels.gaussian).fit(X, y, w), X)
    K = kernels.gaussian(X, X)
    for form in np.asarray, sparse.csr_matrix:
        precomputed = task.kind(kernel="precomputed").fit(form(K), y, w)
        assert_same(task, built_in, precomputed, X[:9], form(K[:9]))
    assert precomputed.duality_gap_[0] >= 0


def test_a_callable_kernel_may_take_strings():
    def shared_letters(A, B):
        return [[len(set(a) & set(b)) for b in B] for a in A]

    model = SVC(kernel=shared_letters).fit(["cat", "cart", "dog", "doge"], [0, 0, 1, 1])
    assert model.predict(["act", "god"]).tolist() == [0, 1]


@pytest.mark.parametrize(
    "form", [np.float32, np.int8, np.asfortranarray, np.ndarray.tolist, pd.DataFrame]
)
def test_the_form_of_x_does_not_matter(task, form):
    X, y = task.data()
    X = (8 * X).round()
    assert_same(task, task.kind().fit(X, y), task.kind().fit(form(X), y), X, form(X))


@pytest.mark.parametrize(
    "labels",
    [["no", "yes"], [False, True], [-7.0, 3.0], pd.Categorical(["a", "b"]), [10**17, 10**17 + 1]],
)
def test_labels_of_any_type(labels):
    y = pd.Series(labels)[[0, 0, 1, 1]]
    model = SVC().fit([[0], [1], [3], [4]], y)
    assert model.predict([[0], [4]]).tolist() == list(labels)


@pytest.mark.parametrize("setting", [dict(shrinking=False), dict(cache_size=0.01)])
def test_the_solvers_path_does_not_matter(task, setting):
    X, y = task.data(2500)
    first, second = task.kind(tol=1e-6).fit(X, y), task.kind(tol=1e-6, **setting).fit(X, y)
    assert_same(task, first, second, X, atol=1e-4)


@pytest.mark.parametrize("kernel", ["rbf", "poly", "sigmoid"])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
@pytest.mark.parametrize("k", [2, 4])
def test_a_few_rows_score_as_they_do_in_a_batch(kernel, form, k):
    rng = np.random.default_rng(0)
    X = form(rng.normal(size=(200, 37)) + (kernel == "rbf") * np.geomspace(1, 1e7, 37))
    model = SVC(kernel=kernel, gamma=0.02, coef0=0.3, decision_function_shape="ovo")
    batch = model.fit(X, np.arange(200) % k).decision_function(X)
    for n in 1, 3, 4, 16, 17:
        assert_allclose(model.decision_function(X[:n]), batch[:n], atol=1e-10)
