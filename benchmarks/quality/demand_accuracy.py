"""The demand model beside gradient boosting, and the RBF network beside kernel ridge regression.

Usage: demand_accuracy.py PROGRAM_FOLDER DATA_FOLDER [SET ...]

Rows are split into a half, a quarter and a quarter with the seeds 1 to 5. Every model is scored on
the last quarter and never sees it. The figures are means over the seeds.
"""

import csv
import gzip
import itertools
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import KFold
from sklearn.preprocessing import StandardScaler, TargetEncoder

TARGETS = {
    "concrete": "strength",
    "airfoil": "sound_db",
    "abalone": "rings",
    "california-housing": "median_house_value",
}
Table = dict[str, np.ndarray]
Split = list[np.ndarray]
programs, data = Path(sys.argv[1]).resolve(), Path(sys.argv[2], "tables")


def read(name: str) -> Table:
    [path] = (data / name).glob("*.csv*")
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", newline="") as file:
        header, *rows = csv.reader(file)
    return dict(zip(header, np.array(rows).T, strict=True))


def splits(table: Table) -> Iterator[Split]:
    count = len(next(iter(table.values())))
    for seed in range(1, 6):
        yield np.split(np.random.default_rng(seed).permutation(count), [count // 2, 3 * count // 4])


def run(line: str, table: Table, files: dict[str, np.ndarray]) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        for name, rows in files.items():
            with open(Path(folder, name), "w", newline="") as file:
                csv.writer(file).writerows(
                    [list(table), *zip(*(v[rows] for v in table.values()), strict=True)]
                )
        done = subprocess.run(
            line, shell=True, cwd=folder, check=True, capture_output=True, text=True
        )
    return {key: float(value) for key, value in (row.split(",") for row in done.stdout.split()[1:])}


def demand(table: Table, split: Split, options: str) -> dict[str, float]:
    command = f"{programs}/bifolio demand"
    line = f"{command} train known --out m {options} >&2 && {command} evaluate test --model m"
    return run(line, table, {"known": np.concatenate(split[:2]), "test": split[2]})


def numbers(cells: np.ndarray) -> np.ndarray:
    return np.array(
        [float(c) if c.replace(".", "", 1).lstrip("-").isdigit() else np.nan for c in cells]
    )


def boosting(table: Table, split: Split, more: bool) -> float:
    """Tuned on the validation quarter, and then trained on it too, as ours is."""
    classes = [table["class_no"].astype(f"U{length}") for length in (1, 2, 20)]
    keys = np.column_stack([table["publisher"], *classes])
    extra = np.column_stack(
        [
            table["registered"].astype("datetime64[D]").astype(float),
            numbers(table["year"]),
            numbers(table["copies"]),
        ]
    )
    extra, y = extra[:, : 3 * more], numbers(table["loans"])

    def score(train: np.ndarray, test: np.ndarray, leaves: int, rounds: int) -> float:
        encoder = TargetEncoder(target_type="continuous", cv=KFold(5, shuffle=True, random_state=0))
        x = np.hstack([encoder.fit_transform(keys[train], y[train]), extra[train]])
        model = HistGradientBoostingRegressor(
            learning_rate=0.05, max_iter=rounds, max_leaf_nodes=leaves, early_stopping=False
        )
        test_x = np.hstack([encoder.transform(keys[test]), extra[test]])
        return float(model.fit(x, y[train]).score(test_x, y[test]))

    best = max(itertools.product((8, 31), (100, 300)), key=lambda s: score(split[0], split[1], *s))
    return score(np.concatenate(split[:2]), split[2], *best)


def circulation() -> None:
    table = read("circulation-ido")
    basic = "--target loans --category publisher --class class_no"
    for more, options in enumerate([basic, basic + " --date registered --number year,copies"]):
        print(f"circulation-ido, {options}")
        for name in ("", "--popular-weight 1", "--preset paper"):
            runs = [demand(table, split, f"{options} {name}") for split in splits(table)]
            keys = ("r2", "interval_coverage", "top5_rmse")
            print(
                f"  bifolio {name}:",
                *(f"{key} {np.mean([r[key] for r in runs]):.3f}" for key in keys),
            )
        print(
            f"  boosting: r2 {np.mean([boosting(table, s, bool(more)) for s in splits(table)]):.3f}"
        )


def as_numbers(table: Table) -> Table:
    """Text becomes one column for each value, and a missing number the median."""
    result: Table = {}
    for name, cells in table.items():
        if cells[0][0].isalpha() or cells[0][0] == "<":
            result |= {f"{name}{i}": 1.0 * (cells == v) for i, v in enumerate(np.unique(cells))}
        else:
            values = np.where(cells == "", "nan", cells).astype(float)
            result[name] = np.nan_to_num(values, nan=np.nanmedian(values))
    return result


def kernel_ridge(table: Table, target: str, split: Split) -> float:
    x = np.column_stack([values for name, values in table.items() if name != target])
    x = StandardScaler().fit(x[split[0]]).transform(x)
    y = table[target] - table[target][split[0]].mean()

    def errors(gamma: float, alpha: float) -> list[float]:
        model = KernelRidge(kernel="rbf", gamma=gamma, alpha=alpha).fit(x[split[0]], y[split[0]])
        return [float(np.sqrt(np.mean((model.predict(x[p]) - y[p]) ** 2))) for p in split[1:]]

    large = len(x) > 10_000
    gammas = (0.03, 0.1, 0.3) if large else (0.01, 0.03, 0.1, 0.3, 1, 3)
    return min(
        errors(g, a) for g in gammas for a in ((0.03, 0.3) if large else (1e-4, 1e-3, 0.01, 0.1, 1))
    )[1]


def regression(name: str) -> None:
    table, target = as_numbers(read(name)), TARGETS[name]
    line = f"{programs}/rbf_regression a b c {target}"
    some = list(splits(table))[: 1 if len(table[target]) > 10_000 else 5]
    network = np.mean([run(line, table, dict(zip("abc", s, strict=True)))["rmse"] for s in some])
    peer = np.mean([kernel_ridge(table, target, split) for split in some])
    print(f"{name}, {len(some)} splits: RMSE {network:.4g}, kernel ridge {peer:.4g}", flush=True)


for chosen in sys.argv[3:] or ["circulation-ido", *TARGETS]:
    regression(chosen) if chosen in TARGETS else circulation()
