"""Run a case with each library, each in a fresh process with a time limit."""

import os
import pickle
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any, TypeAlias

import svmkit
from benchmarks.cases import Case
from benchmarks.objectives import dual_objective, liblinear_optimum

Found: TypeAlias = dict[str, Any]  # what the worker found; with no "time", a "bound" on it

OURS, SKLEARN, ONEDAL = "svmkit", "sklearn.svm", "sklearnex.svm"
WORKER = Path(__file__).with_name("worker.py")
SET_UP = 3  # seconds of a time limit that are not counted towards a bound


def libraries(case: Case, onedal: Path | None) -> dict[str, Any]:
    """The modules that take part in a case, each with the Python that has it."""
    chosen: dict[str, Any] = {OURS: sys.executable}
    if case.work != "memory":
        chosen[SKLEARN] = sys.executable
    # What oneDAL lacks, its wrapper hands to LIBSVM.
    lacks = case.estimator == "OneClassSVM" or case.parameters.get("kernel") == "precomputed"
    if onedal and case.work == "kernel" and not lacks:
        chosen[ONEDAL] = onedal
    return chosen


def measure(case: Case, X: Any, y: Any, module: str, python: Any, limit: float) -> Found:
    """Time one case with one library. A peer gets a cache of 2 GB, and our default losses."""
    parameters, optimum = case.parameters, 0.0
    if module != OURS and case.work == "linear":
        ours = getattr(svmkit, case.estimator)(**parameters).get_params()
        parameters = {name: ours[name] for name in ("C", "loss", "epsilon") if name in ours}
        optimum, limit = liblinear_optimum(case, X, y), limit / 4
    elif module != OURS:
        parameters = parameters | {"cache_size": 2000}
    else:
        limit *= 10
    job: dict[str, Any] = {"module": module, "work": case.work, "estimator": case.estimator}
    job |= {"parameters": parameters, "X": X, "y": y, "optimum": optimum}
    found: Found = {"bound": limit - SET_UP} if case.work != "linear" else {}
    with TemporaryDirectory() as name:
        (Path(name) / "job").write_bytes(pickle.dumps(job))
        with suppress(subprocess.TimeoutExpired):
            if subprocess.run([python, WORKER, name], timeout=limit).returncode:
                return {}
        with suppress(FileNotFoundError):
            found |= pickle.loads((Path(name) / "found").read_bytes())
    if "beta" in found and case.work == "kernel":
        found["objective"] = dual_objective(case, X, y, found["support"], found["beta"])
    return found


def start_up() -> tuple[float, float, float]:
    """Seconds for a program that imports a library and fits iris.

    They are ours with nothing compiled yet, what ours adds to scikit-learn's after that, and what
    Numba adds to scikit-learn's if the program also calls one compiled function that does nothing.
    """
    fit = "from {} import SVC\nfrom sklearn.datasets import load_iris\n"
    fit += "X, y = load_iris(return_X_y=True)\nSVC().fit(X, y).predict(X)\n"
    idle = "import numba\nnumba.njit(cache=True)(lambda: 0)()\n"
    sources = fit.format(OURS), fit.format(SKLEARN), fit.format(SKLEARN) + idle

    def once(program: Path) -> float:
        start, environment = perf_counter(), os.environ | {"NUMBA_CACHE_DIR": str(program.parent)}
        subprocess.run([sys.executable, program], env=environment, check=True)
        return perf_counter() - start

    with TemporaryDirectory() as folder:
        programs = [Path(folder, f"program{number}.py") for number in range(len(sources))]
        for program, source in zip(programs, sources, strict=True):
            program.write_text(source)
        first = once(programs[0])
        rounds = [list(map(once, programs)) for _ in range(9)]  # in turn, as the machine drifts
    ours, theirs, with_numba = map(min, zip(*rounds, strict=True))
    return first, ours - theirs, with_numba - theirs
