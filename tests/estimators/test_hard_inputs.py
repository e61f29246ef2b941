"""Inputs on which SVM libraries are known to go wrong."""

import gzip

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.exceptions import ConvergenceWarning

from svmkit import SVC, SVR, NuSVC, NuSVR, OneClassSVM, read_libsvm
from svmkit.solver import Gram

pytestmark = pytest.mark.filterwarnings("error")


def clouds(n, gap):
    y = np.arange(n) % 2
    return np.random.default_rng(0).normal(size=(n, 2)) + gap * y[:, None], y


def test_ill_conditioning():
    X, y = clouds(40, 0.5)
    model = SVC(kernel="linear", C=10).fit(X * 2e4, y)
    assert model.dual_objective_[0] == pytest.approx(259.1817, abs=1e-4)
    assert model.n_iter_[0] < 2000


@pytest.mark.parametrize("kind", [SVC, SVR, NuSVR])
def test_ill_conditioning_beyond_one_block(kind):
    X, y = clouds(3000, 1)
    model = kind(kernel="linear", C=10).fit(X * [1e3, 0.1], y)
    assert model.duality_gap_[0] < 1e-4 * model.dual_objective_[0]
    assert np.max(model.n_iter_) < 300_000


def test_beyond_float64():
    X, y = clouds(30, 0.5)
    with pytest.warns(ConvergenceWarning, match=r"gap is \d.*Scale the features"):
        model = SVC(kernel="poly", degree=4, gamma=50, C=100).fit(X + 6, y)
    assert model.duality_gap_[0] > 0.01 * model.dual_objective_[0]


def test_multipliers_that_cancel_beyond_float64_do_not_pass_for_an_optimum():
    X = np.random.default_rng(0).normal(size=(3, 30))[[0, 0, 1, 1, 2]]
    with pytest.warns(ConvergenceWarning):
        SVC(kernel="linear", C=1e20).fit(X, [0, 1, 0, 1, 1])


def test_at_the_edge_of_float64_the_fit_is_solved_or_says_that_it_is_not(recwarn):
    X, y = clouds(30, 0.5)
    model = SVC(kernel="poly", degree=4, gamma=50).fit(X + 6, y)
    assert (
        len(recwarn)
        == model.fit_status_
        == (model.duality_gap_[0] > 0.01 * model.dual_objective_[0])
    )
    assert model.n_iter_[0] < 300_000


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
def test_two_points_far_from_the_origin(form):
    X = form([[3000.1], [3000.7]])
    model = SVC(kernel="linear", C=1000).fit(X, [0, 1])
    assert_allclose(model.coef_, [[10 / 3]])
    assert_allclose(model.decision_function(X), [-1, 1])


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_shifting_x_changes_nothing(task, kernel, form):
    if task.kind is OneClassSVM:
        kernel = "rbf"  # its linear model does depend on the origin
    X, y = task.data()
    far = form(X + [1e8, -3e5, 0])
    near_model, far_model = (task.kind(kernel=kernel, gamma=0.5).fit(A, y) for A in (X, far))
    assert_allclose(task.scores(far_model, far), task.scores(near_model, X), atol=1e-5)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
def test_clusters_far_apart_keep_their_gaussian_values(task, form):
    X, y = task.data()
    X[::2] += 1e9  # no one shift brings both clusters to the origin
    K = np.exp(-cdist(X, X, "sqeuclidean"))
    expected = task.scores(task.kind(kernel="precomputed").fit(K, y), K)
    assert_allclose(task.scores(task.kind(gamma=1).fit(form(X), y), form(X)), expected, atol=1e-7)


@pytest.mark.parametrize("n", [50, 1500])
@pytest.mark.parametrize("unit", [1e-9, 1e9])
def test_rescaling_y_rescales_a_regression(unit, n):
    X, _ = clouds(n, 0)
    y = np.sin(3 * X[:, 0]) + X[:, 1]
    for plain, scaled in (SVR(), SVR(C=unit, epsilon=0.1 * unit)), (NuSVR(), NuSVR(C=unit)):
        found = scaled.fit(X, unit * (y + 1000)).predict(X) / unit - 1000
        assert_allclose(found, plain.fit(X, y).predict(X), atol=1e-6)


def test_the_intercept_is_not_penalised():
    model = SVC(kernel="linear").fit([[200], [201], [205], [206]], [0, 0, 1, 1])
    assert -model.intercept_[0] / model.coef_[0, 0] == pytest.approx(203)


def test_with_no_free_support_vector_b_is_the_midpoint():
    model = SVC(kernel="linear", C=0.25).fit([[1], [3]], [-1, 1])
    assert_allclose(model.intercept_, [-1])


@pytest.mark.parametrize("seed", range(20))
def test_rounding_does_not_make_a_support_vector_free(seed):
    rng = np.random.default_rng(seed)
    X, y = rng.normal(size=(12, 2)), np.repeat([-1, 1], 6)
    w = np.r_[(half := rng.integers(1, 4, 6) / 10), rng.permutation(half)]
    model = SVC(kernel="linear", C=0.01).fit(X, y, w)
    slack = y - X @ model.coef_[0]
    assert model.intercept_[0] == pytest.approx((slack[y < 0].max() + slack[y > 0].min()) / 2)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
def test_a_tube_that_holds_every_point(form):
    X = form([[0.0], [1], [2]])
    model = SVR(epsilon=5).fit(X, [1, 2, 4])
    assert len(model.support_) == 0
    assert_allclose(model.predict(X), 2.5)
    assert_allclose(model.predict(form(np.ones((40, 1)))), 2.5)


@pytest.mark.parametrize("kind", [SVR, NuSVR])
def test_a_constant_target(kind):
    X, _ = clouds(30, 0)
    assert_allclose(kind().fit(X, np.full(30, 7.0)).predict(X), 7)


@pytest.mark.parametrize("model", [SVR(C=1e9, epsilon=0, gamma=9), NuSVR(C=1e9, gamma=9)])
def test_interpolation_at_a_huge_price(model):
    X, _ = clouds(40, 0)
    assert_allclose(model.fit(X, X[:, 0] ** 2).predict(X), X[:, 0] ** 2, atol=1e-7)


@pytest.mark.parametrize("C", [1e8, 1e20, 1e200, np.inf])
@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_a_huge_c_gives_the_hard_margin(kernel, C):
    X, y = clouds(200, 6)
    model = SVC(kernel=kernel, C=C).fit(X + 50, y)
    assert 1 <= ((2 * y - 1) * model.decision_function(X + 50)).min() + (C < 1e9) * 1e-9 < 1 + 1e-8
    assert model.duality_gap_[0] < 1e-3 * model.dual_objective_[0]


@pytest.mark.parametrize("n", [20, 3000])
def test_no_hard_margin_through_overlapping_classes(n):
    with pytest.raises(ValueError, match="cannot be separated"):
        SVC(kernel="linear", C=np.inf).fit(*clouds(n, 0.5))


def test_no_hard_margin_between_contradictory_labels():
    with pytest.raises(ValueError, match="cannot be separated"):
        SVC(C=np.inf).fit([[0], [1], [1], [2]], [0, 0, 1, 1])


def test_support_counts_rows_of_weight_zero():
    X, y = [[-9], [-8], [-3], [-1], [1], [3]], [0, 0, 0, 0, 1, 1]
    assert SVC(kernel="linear").fit(X, y, [0, 0, 1, 1, 1, 1]).support_.tolist() == [3, 4]


def test_an_outlier_of_weight_zero_is_not_there(task):
    X, y = task.data()
    with_it = task.kind().fit(np.r_[X, [[1e9, 0, 0]]], np.r_[y, 1], np.r_[np.ones(60), 0])
    assert_array_equal(task.scores(with_it, X), task.scores(task.kind().fit(X, y), X))


@pytest.mark.parametrize("kind", [SVC, NuSVC])
@pytest.mark.parametrize("absent", [0, 1, 2])
def test_a_class_of_weight_zero_is_not_there(kind, absent):
    y = np.arange(30) % 3
    X = sparse.csr_matrix(np.eye(3)[y] + 0.01 * np.arange(30)[:, None])
    model = kind().fit(X, y, y != absent)
    assert absent not in model.classes_
    assert_array_equal(model.predict(X)[y != absent], y[y != absent])


def test_class_weights_change_a_nu_classifier():
    X, y = clouds(100, 2)
    plain, weighted = NuSVC().fit(X, y), NuSVC(class_weight={1: 2.5}).fit(X, y)
    assert weighted.predict(X).sum() > plain.predict(X).sum()


def test_predict_is_the_argmax_even_when_votes_tie():
    rng = np.random.default_rng(0)
    model = SVC(kernel="linear", C=10).fit(rng.normal(size=(80, 5)), np.arange(80) % 4)
    X = rng.normal(size=(2000, 5))
    scores = model.decision_function(X)
    votes = np.sort(scores.round(), axis=1)
    assert (votes[:, -1] == votes[:, -2]).any()
    assert_array_equal(model.predict(X), scores.argmax(axis=1))


@pytest.mark.parametrize("kernel", ["rbf", np.inner])
def test_an_infeasible_nu_is_refused_before_any_kernel_value(monkeypatch, kernel):
    monkeypatch.delattr(Gram, "_compute")
    monkeypatch.delattr(Gram, "_tiles")
    with pytest.raises(ValueError, match=r"largest feasible nu is 0\.2\b"):
        NuSVC(nu=0.5, kernel=kernel).fit(np.arange(10.0)[:, None], [0] * 9 + [1])


def test_the_largest_feasible_nu_fits():
    X = np.arange(10.0)[:, None]
    assert NuSVC(nu=0.2).fit(X, [0] * 9 + [1]).predict(X[[0, 9]]).tolist() == [0, 1]


@pytest.mark.parametrize("unit", [1e-6, 1, 1e6])
def test_a_nu_that_leaves_no_margin_is_refused(unit):
    X, y = clouds(200, 0.5)
    with pytest.raises(ValueError, match=r"w = 0.*Raise nu to about 0\.81"):
        NuSVC(kernel="linear", nu=0.5).fit(X * unit, y)
    assert NuSVC(kernel="linear", nu=0.81).fit(X * unit, y).score(X * unit, y) > 0.55


def test_one_class_around_the_origin_is_refused():
    with pytest.raises(ValueError, match="surround the origin"):
        OneClassSVM(kernel="linear").fit(clouds(100, 0)[0])


@pytest.mark.parametrize("nu", [1e-12, 1e-6, 0.004, 0.1, 0.5, 0.99, 1])
@pytest.mark.parametrize(("n", "gamma"), [(200, "scale"), (200, 1e-3), (1500, 300)])
def test_one_class_calls_at_most_nu_of_its_rows_outliers(nu, n, gamma):
    X = np.random.default_rng(0).uniform(size=(n, 2))
    model = OneClassSVM(nu=nu, gamma=gamma).fit(X)
    assert (model.predict(X) < 0).mean() <= nu <= len(model.support_) / n
    assert model.predict([[3, 3]]) == [-1]


@pytest.mark.parametrize("seed", range(20))
def test_a_far_point_on_the_one_class_boundary_is_an_inlier(seed):
    X = np.random.default_rng(seed).normal(size=(30, 40))
    X[0] *= 1e6
    assert (OneClassSVM(kernel="linear", nu=0.01).fit(X).predict(X) == 1).all()


def test_an_untidy_file_trains_like_a_clean_one(task, tmp_path):
    text = "\ufeff# two of each\r\n1\t3:5 2:4\r\n\r\n1 2:3 3:6\r\n-1 1:2 # low\r\n-1 2:1 1:3\r\n"
    (tmp_path / "data.gz").write_bytes(gzip.compress(text.encode()))
    X, y = read_libsvm(tmp_path / "data.gz")
    clean = np.array([[0, 4, 5], [0, 3, 6], [2, 0, 0], [3, 1, 0]])
    expected = task.scores(task.kind().fit(clean, [1, 1, -1, -1]), clean)
    assert_allclose(task.scores(task.kind().fit(X, y), X), expected, atol=1e-9)


@pytest.mark.parametrize("seed", range(20))
def test_rounding_at_a_far_point_makes_no_outlier_under_the_sigmoid_kernel(seed):
    X = np.random.default_rng(seed).normal(size=(5, 2))
    X[0] *= 1e9
    assert (OneClassSVM(kernel="sigmoid", nu=0.01).fit(X).predict(X) == 1).all()
