"""Writes intervals.jsonl, the values that internal/stats must match.

Needs scipy and statsmodels.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, stats
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

Case = dict[str, Any]
Sums = NDArray[np.int64]


def wilson(right: int, n: int) -> Case:
    low, high = proportion_confint(right, n, method="wilson")
    return {"kind": "accuracy", "sums": [[1, right], [0, n - right]], "trials": 1, "want": [low, high], "within": 1e-9}


def tally(sums: Sums) -> list[list[int]]:
    return [[int(value), int(count)] for value, count in zip(*np.unique(sums, return_counts=True))]


def clustered(sums: Sums, trials: int) -> Case:
    means, n = sums / trials, len(sums)
    p = means.mean()
    size = p * (1 - p) / stats.sem(means) ** 2 * (stats.norm.ppf(0.975) / stats.t.ppf(0.975, n - 1)) ** 2
    size = np.clip(size, n, n * trials)
    low, high = proportion_confint(p * size, size, method="wilson")
    return {"kind": "accuracy", "sums": tally(sums), "trials": trials, "want": [low, high], "within": 1e-9}


def paired(wins: int, losses: int, n: int) -> list[Case]:
    case = {"sums": [[1, wins], [-1, losses], [0, n - wins - losses]], "trials": 1, "within": 1e-9}
    padded = np.array([1] * (wins + 1) + [-1] * (losses + 1) + [0] * (n - wins - losses))
    low, high = np.clip(stats.norm.interval(0.95, padded.mean(), stats.sem(padded, ddof=0)), -1, 1)
    spread, gap = max((wins + losses) / n, 1 / n, 0.02), 0.02

    def power(size: float) -> float:
        return float(stats.norm.cdf((gap * size**0.5 - stats.norm.ppf(0.975) * spread**0.5) / (spread - gap**2) ** 0.5))

    return [
        {"kind": "difference", **case, "want": [low, high]},
        {"kind": "test", **case, "want": [mcnemar([[0, wins], [losses, 0]], exact=True).pvalue]},
        {"kind": "needed", **case, "want": [np.ceil(optimize.brentq(lambda size: power(size) - 0.8, 1, 1e7))]},
    ]


def permuted(sums: Sums, trials: int) -> Case:
    result = stats.permutation_test((sums,), np.sum, permutation_type="samples", n_resamples=np.inf, vectorized=True)
    return {"kind": "test", "sums": tally(sums), "trials": trials, "want": [result.pvalue], "within": 1e-9}


def resampled(sums: Sums, trials: int) -> Case:
    means = np.append(sums, [1, -1]) / trials
    n = len(means)
    level = 1 - 2 * stats.norm.cdf(-stats.t.ppf(0.975, n - 1) * (n / (n - 1)) ** 0.5)
    result = stats.bootstrap((means,), np.mean, method="percentile", confidence_level=level, n_resamples=200_000, rng=1)
    low, high = result.confidence_interval
    return {"kind": "difference", "sums": tally(sums), "trials": trials, "want": [low, high], "within": (high - low) / 20}


def main() -> None:
    rng = np.random.default_rng(1)
    cases = [wilson(*c) for c in [(0, 10), (1, 1), (7, 15), (15, 15), (355, 500), (2520, 4183)]]
    cases += [clustered(rng.binomial(t, rng.beta(0.5, 1, n)), t) for n, t in [(30, 32), (50, 8), (200, 2)]]
    for counts in [(0, 0, 15), (1, 0, 1), (4, 0, 15), (3, 3, 40), (2, 9, 83), (45, 20, 500), (330, 300, 4183)]:
        cases += paired(*counts)
    cases += [permuted(rng.integers(-2, top, 14), 8) for top in (3, 6, 9)]
    cases += [resampled(rng.integers(-3, 6, n), t) for n, t in [(30, 32), (200, 8)]]
    for p in ([0.01, 0.04, 0.03, 0.005], [0.5, 0.5, 0.001], [0.2]):
        cases.append({"kind": "holm", "p": p, "want": list(multipletests(p, method="holm")[1]), "within": 1e-12})
    Path(__file__).with_suffix(".jsonl").write_text("".join(json.dumps(case) + "\n" for case in cases))


if __name__ == "__main__":
    main()
