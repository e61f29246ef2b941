"""The findings as Markdown tables."""

from collections.abc import Iterable
from math import isfinite, nan
from statistics import geometric_mean
from typing import NamedTuple

from benchmarks.cases import Case
from benchmarks.measure import ONEDAL, OURS, SKLEARN, Found


class Result(NamedTuple):
    """What each library did on one case."""

    case: Case
    rows: int
    features: int
    found: dict[str, Found]

    @property
    def name(self) -> str:
        """The data, the estimator, and its kernel or loss if that is not the default."""
        kind = self.case.parameters.get("kernel") or self.case.parameters.get("loss", "")
        work = {"grid": "grid search", "row": "one row"}.get(self.case.work, "")
        estimator = self.case.estimator.removeprefix("Linear").removesuffix("SVM")
        return f"{self.case.data} {estimator} {kind.split('_')[0] or work}".strip()

    def get(self, library: str, key: str) -> float:
        """A finding, or NaN. For a fit that was cut off, the time is a lower bound."""
        found = self.found.get(library, {})
        return ({key: nan, "time": found.get("bound", nan)} | found)[key]

    def ratio(self, key: str, *peers: str) -> float:
        """How many times faster we are than the fastest of these peers."""
        times = [self.get(peer, key) for peer in peers]
        return min(filter(isfinite, times), default=nan) / self.get(OURS, key)

    def versus(self, key: str, peer: str) -> str:
        """A ratio as text, marked if it is only a bound."""
        ratio, cut = self.ratio(key, peer), key not in self.found.get(peer, {})
        return ">" * (cut and isfinite(ratio)) + number(ratio, ".1f")

    def lead(self) -> float:
        """Our dual objective less LIBSVM's, as a fraction of it."""
        theirs = self.get(SKLEARN, "objective")
        return (self.get(OURS, "objective") - theirs) / abs(theirs)


def number(value: float, form: str = "") -> str:
    """A number as text, by default to three figures or as a whole number; a dash for NaN."""
    form = form or (",.0f" if value >= 99.95 else "#.3g")
    return format(value, form) if isfinite(value) else "–"


def table(title: str, header: str, rows: Iterable[Iterable[str]]) -> str:
    """A table whose first column is text, and whose others are set to the right."""
    names = header.split(", ")
    lines = [names, ["---"] + ["--:"] * (len(names) - 1), *rows]
    return f"### {title}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)


def goals(results: list[Result], start_up: tuple[float, float, float]) -> str:
    """Each goal against its measured value."""

    def mean(name: str, goal: int, works: str, key: str, *peers: str) -> list[str]:
        ratios = [r.ratio(key, *peers) for r in results if r.case.work in works.split()]
        ratios = list(filter(isfinite, ratios)) or [nan]
        value = geometric_mean(ratios) if isfinite(ratios[0]) else nan
        return [name, f"{goal}×", number(value, ".1f") + "×", number(min(ratios), ".2f") + "×"]

    first, extra, numbas = start_up
    lead = min(filter(isfinite, (r.lead() for r in results)), default=nan)
    memory = [r.get(OURS, "memory") for r in results if r.case.work == "memory"] or [nan]
    rows = [
        mean("kernel fit, against LIBSVM", 10, "kernel", "time", SKLEARN),
        mean("kernel fit, against the faster peer", 3, "kernel", "time", SKLEARN, ONEDAL),
        mean("batch predict, against LIBSVM", 20, "kernel", "predict", SKLEARN),
        mean("batch predict, against oneDAL", 2, "kernel", "predict", ONEDAL),
        mean("small jobs, against scikit-learn", 1, "small grid row", "time", SKLEARN),
        mean("linear fit, against LIBLINEAR", 2, "linear", "time", SKLEARN),
        ["dual objective, less LIBSVM's", "-1e-05", "", number(lead, "+.0e")],
        ["first fit after installing", "10 s", f"{first:.1f} s", ""],
        ["import and fit, beyond scikit-learn's", "0.5 s", f"{extra:.2f} s", ""],
        ["what Numba alone adds", "", f"{numbas:.2f} s", ""],
        ["memory for 300,000 rows", "1,500 MB", number(memory[0]) + " MB", ""],
    ]
    return table("Goals", "work, goal, measured, worst case", rows)


def details(results: list[Result]) -> list[str]:
    """A table for each kind of work."""
    fits, batches, small, linear = [], [], [], []
    for r in results:
        start = [r.name, f"{r.rows:,}×{r.features:,}", number(1000 * r.get(OURS, "time"))]
        start.append(r.versus("time", SKLEARN))
        memory = [number(r.get(library, "memory"), ",.0f") for library in (OURS, SKLEARN, ONEDAL)]
        if r.case.work in ("kernel", "memory"):
            fits.append([*start, r.versus("time", ONEDAL), number(r.lead(), "+.0e")])
            vectors = f"{len(r.found[OURS].get('support', ())):,}"
            ratios = [r.versus("predict", peer) for peer in (SKLEARN, ONEDAL)]
            time = number(1000 * r.get(OURS, "predict"))
            batches.append([r.name, vectors, time, *ratios, " / ".join(memory)])
        elif r.case.work == "linear":
            linear.append([*start, number(r.get(OURS, "gap"), ".3%")])
        else:
            small.append(start)
    tables = [
        ("Kernel fits", "case, size, ms, LIBSVM, oneDAL, objective", fits),
        ("Prediction and memory", "case, vectors, ms, LIBSVM, oneDAL, peak MB", batches),
        ("Small jobs", "case, size, ms, scikit-learn", small),
        ("Linear fits", "case, size, ms, LIBLINEAR, gap", linear),
    ]
    return [table(title, header, rows) for title, header, rows in tables if rows]
