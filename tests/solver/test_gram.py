import threading

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from threadpoolctl import threadpool_limits

from svmkit import kernels
from svmkit.solver import Gram, Kernel, loops
from svmkit.solver.threads import cores, on_worker

DEFINITIONS = {
    "linear": kernels.linear,
    "poly": lambda X, Z: kernels.polynomial(X, Z, 3, 0.2, -1.0),
    "rbf": lambda X, Z: kernels.gaussian(X, Z, 0.2),
    "sigmoid": lambda X, Z: kernels.sigmoid(X, Z, 0.2, -1.0),
}


def test_exp2_is_right_to_the_last_digits():
    x = -np.r_[0, np.geomspace(1e-20, 331, 2000)]
    assert_allclose([loops.exp2(value) for value in x], np.exp2(x), rtol=1e-15)
    assert loops.exp2(-1e300) == loops.exp2(-np.inf) == 0
    assert loops.exp2(0.0) == 1


@pytest.mark.parametrize("name", DEFINITIONS)
@pytest.mark.parametrize("density", [None, 0.1, 0.9])
def test_tiles_agree_with_the_kernels_of_chapter_6(name, density):
    rng = np.random.default_rng(0)
    X, Z = (rng.normal(size=(n, 9)) * (rng.random((n, 9)) < (density or 1)) for n in (1700, 300))
    rows, columns, beta = rng.permutation(1700), rng.integers(300, size=280), rng.normal(size=280)
    expected = DEFINITIONS[name](X[rows], Z[columns])
    form = sparse.csr_matrix if density else np.asarray
    gram = Gram(Kernel(name, 0.2, 3, -1.0), form(X), form(Z))
    assert_allclose(gram.matrix(rows, columns), expected, atol=1e-12)
    assert_allclose(gram.times(rows, columns, beta), expected @ beta, atol=1e-10)


def test_the_cache_computes_each_row_once():
    X = np.random.default_rng(0).normal(size=(2000, 2))
    K, gram, rows = kernels.gaussian(X, X), Gram(Kernel("rbf"), X), np.arange(10, 2000, 2)
    cache, some = gram.cached(rows), np.array([48, 12, 12])
    for _ in range(2):
        assert_allclose(cache.times(rows, some, np.ones(3)), K[rows][:, some].sum(axis=1))
        assert_allclose(cache.block(some), K[some][:, some])
    assert gram.computed == 2 * len(rows)


def test_a_cache_that_overflows_is_bounded_and_right():
    rng = np.random.default_rng(0)
    X, beta, rows = rng.normal(size=(600, 2)), rng.normal(size=400), np.arange(600)
    K, gram = kernels.gaussian(X, X), Gram(Kernel("rbf"), X, cache_size=1)
    cache, some = gram.cached(rows), rng.permutation(600)[:400]
    assert cache.K.nbytes <= 2**20
    for _ in range(2):
        before = gram.computed
        assert_allclose(cache.times(rows, some, beta), K[:, some] @ beta, atol=1e-12)
    assert gram.computed - before == 600 * (400 - len(cache.K))
    assert_allclose(cache.block(some), K[some][:, some], atol=1e-12)

    smaller = cache.cached(rows[:300])  # it writes over the first one's rows
    assert np.shares_memory(smaller.K, gram.memory[threading.get_ident()])
    assert_allclose(smaller.block(rows[5:50]), K[5:50, 5:50], atol=1e-12)
    assert_allclose(cache.times(rows, some, beta), K[:, some] @ beta, atol=1e-12)


@pytest.mark.parametrize("name", [*DEFINITIONS, "precomputed", "function"])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
@pytest.mark.parametrize("split", [0, 1, 333, 1099])
def test_a_block_is_right_on_both_sides_of_its_diagonal(name, form, split):
    rng = np.random.default_rng(0)
    X, rows = rng.normal(size=(1200, 5)), rng.permutation(1200)[:1100]
    K = DEFINITIONS.get(name, kernels.gaussian)(X, X)
    kernel = Kernel(kernels.gaussian if name == "function" else name, 0.2, 3, -1.0)
    expected, out = K[rows][:, rows], np.full((1100, 1100), np.nan)
    if split:
        for square in np.s_[:split, :split], np.s_[split:, split:]:
            out[square] = expected[square]
    gram = Gram(kernel, form(K if name == "precomputed" else X))
    assert_allclose(gram.block(rows, out, split), expected, atol=1e-11)


def test_the_users_thread_limit_holds():
    workers = set()

    def work(job):
        workers.add(threading.get_ident())
        threading.Event().wait(0.001)

    with threadpool_limits(1):
        cores.share(work, range(20))
    assert workers == {threading.get_ident()}


def test_a_cache_takes_only_the_memory_that_its_rows_need():
    gram = Gram(Kernel("rbf"), np.zeros((1_000_000, 1)), cache_size=1e9)
    assert gram.cached(np.arange(100)).K.base.nbytes < 10e6


def test_a_worker_that_shares_its_own_job_needs_no_lock():
    """After Ctrl-C the caller holds the lock while it waits for the workers to end."""
    started, locked, finished = (threading.Event() for _ in range(3))
    inner = []

    def work(job):
        if on_worker():
            started.set()
            assert locked.wait(60)
            with cores.borrowed():
                cores.share(inner.append, range(3))
            finished.set()
        else:
            assert started.wait(60)
            with cores.lock:
                locked.set()
                assert finished.wait(60)

    with cores.borrowed():
        cores.count = 2  # whatever this machine has; the next borrower sets it afresh
        cores.share(work, range(2))
    assert inner == [0, 1, 2]
