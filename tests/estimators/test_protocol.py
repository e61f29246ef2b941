"""The estimators as citizens of scikit-learn, and of a program with threads and signals."""

import multiprocessing
import signal
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import load_iris
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator
from threadpoolctl import threadpool_info, threadpool_limits

from svmkit import SVC, NuSVC, kernels
from svmkit.solver import loops

# Each class must supply half of Σαᵢ, so ν cannot pass twice the lighter class's share of the
# weight. These checks give that class less than a quarter, and the default ν = 0.5 has no solution.
INFEASIBLE = {
    "check_class_weight_classifiers",
    "check_sample_weight_equivalence_on_dense_data",
    "check_sample_weight_equivalence_on_sparse_data",
}


def failures(model, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")  # or one check is skipped
    results = check_estimator(model, on_fail=None, on_skip=None)
    assert len(results) > 40
    return {r["check_name"]: str(r["exception"]) for r in results if r["status"] != "passed"}


def test_scikit_learns_checks(task, monkeypatch):
    failed = failures(task.kind(), monkeypatch)
    assert failed.keys() == (INFEASIBLE if task.kind is NuSVC else set()), failed
    assert all("largest feasible nu" in message for message in failed.values())


def test_the_weight_checks_pass_where_nu_is_feasible(monkeypatch):
    failed = failures(NuSVC(nu=0.3), monkeypatch)
    assert failed.keys() & INFEASIBLE == {"check_class_weight_classifiers"}


def test_search_in_other_processes():
    pipeline = make_pipeline(StandardScaler(), SVC())
    search = GridSearchCV(pipeline, {"svc__C": [1e-3, 1]}, n_jobs=2, error_score="raise")
    assert search.fit(*load_iris(return_X_y=True)).best_score_ > 0.95


def test_calibration():
    X, y = load_iris(return_X_y=True)
    probabilities = CalibratedClassifierCV(SVC()).fit(X, y).predict_proba(X)
    assert (probabilities.argmax(axis=1) == y).mean() > 0.9


def test_cross_validation_slices_a_precomputed_kernel():
    X, y = load_iris(return_X_y=True)
    expected = cross_val_score(SVC(kernel="linear"), X, y)
    assert_array_equal(cross_val_score(SVC(kernel="precomputed"), X @ X.T, y), expected)


def test_a_refit_forgets_the_last_model():
    model = SVC(kernel="linear").fit([[0], [1]], [0, 1])
    assert not hasattr(model.set_params(kernel="rbf").fit([[0], [1]], [0, 1]), "coef_")


def test_the_progress_bar_shows_the_gap(task, capsys):
    task.kind().fit(*task.data())
    assert capsys.readouterr() == ("", "")
    task.kind(verbose=True).fit(*task.data())
    last = capsys.readouterr().err.split("\r")[-1]
    assert "100%" in last
    assert "duality gap 0.00%" in last


def large_fit(_=None):
    X = np.random.default_rng(0).normal(size=(6000, 4))
    return SVC().fit(X, X[:, 0] * X[:, 1] > 0).decision_function(X)


def test_threads_change_no_digit_and_leave_the_limits_alone():
    limits = threadpool_info()
    with ThreadPoolExecutor(3) as pool:
        results = list(pool.map(large_fit, range(3)))
    assert threadpool_info() == limits
    with threadpool_limits(1):
        assert_array_equal(results, [large_fit()] * 3)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_fit_after_a_fork():
    expected = large_fit()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert_array_equal(pool.apply_async(large_fit).get(120), expected)


@pytest.mark.parametrize("fitted", [False, True])
def test_an_interrupted_fit_changes_nothing(task, fitted):
    def impatient(A, B):
        if len(B) > 200:
            signal.raise_signal(signal.SIGINT)
        return kernels.gaussian(A, B)

    model = task.kind(kernel=impatient)
    before = dict(vars(model.fit(*task.data(20, d=2)) if fitted else model))
    with pytest.raises(KeyboardInterrupt):
        model.fit(*task.data(250))
    assert vars(model).keys() == before.keys()
    assert all(vars(model)[name] is value for name, value in before.items())
    assert clone(model).get_params() == model.get_params()


def test_an_interrupted_prediction_abandons_its_jobs(monkeypatch):
    X = np.random.default_rng(0).normal(size=(2000, 2))
    model, jobs, kernel_values = SVC().fit(X, np.arange(2000) % 2), [], loops.kernel_values

    def counted(*arguments):
        jobs.append(None)
        if len(jobs) == 5:
            raise KeyboardInterrupt
        kernel_values(*arguments)

    monkeypatch.setattr(loops, "kernel_values", counted)
    with pytest.raises(KeyboardInterrupt):
        model.predict(np.zeros((500_000, 2)))
    assert len(jobs) < 400  # of thousands


def test_a_kernel_that_works_in_place_spoils_nothing():
    def hellinger(A, B):
        return np.sqrt(A, out=A) @ np.sqrt(B, out=B).T

    X = np.random.default_rng(0).random((60, 3))
    given, y = X.copy(), X[:, 0] > X[:, 1]
    model, expected = SVC(kernel=hellinger).fit(given, y), SVC(kernel="linear").fit(X**0.5, y)
    for _ in range(2):
        scores = model.decision_function(given)
        assert scores == pytest.approx(expected.decision_function(X**0.5), abs=1e-8)
    assert_array_equal(given, X)


@pytest.mark.parametrize(("cause", "raised"), [(KeyboardInterrupt(),) * 2, (None, SystemError())])
def test_ctrl_c_that_numba_has_wrapped_is_still_ctrl_c(cause, raised):
    def kernel(A, B):
        inner = SystemError()
        inner.__cause__ = cause
        raise SystemError from inner

    with pytest.raises(type(raised)):
        SVC(kernel=kernel).fit([[0], [1]], [0, 1])
