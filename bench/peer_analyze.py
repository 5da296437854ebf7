"""Stepscope's analyses with NumPy and scikit-learn, a layer to each core.

Usage: peer_analyze.py PART EXPORT RESULTS. It takes its rows and folds from Stepscope's RESULTS, and draws
nothing. Prints when it finished, and how far Stepscope's numbers are from its own, as JSON.
Each part imports only what it needs, since imports are timed too.
"""

import csv
import json
import sys
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed

Key = tuple[str, ...]
Table = list[dict[str, str]]


def read_table(path: Path) -> Table:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def geometry(states: np.ndarray, layer: str, groups: dict[Key, list[int]]) -> dict[Key, float]:
    values = {}
    for group, rows in groups.items():
        centred = states[rows].astype(np.float64)
        centred -= centred.mean(axis=0)
        if not centred.any():
            continue
        # The smaller product has the same spectrum, and is much faster than the covariance.
        product = centred @ centred.T if len(rows) < centred.shape[1] else centred.T @ centred
        shares = np.linalg.eigvalsh(product) / np.trace(product)
        shares = shares[shares > 0]
        values[layer, *group, "distance"] = np.linalg.norm(centred, axis=1).mean()
        values[layer, *group, "erank"] = np.exp(-(shares * np.log(shares)).sum())
        values[layer, *group, "id"] = 1 / (shares**2).sum()
    return values


def projections(states: np.ndarray, layer: str, sets: dict[Key, list[int]]) -> dict[Key, float]:
    from sklearn.decomposition import PCA
    from sklearn.manifold import TSNE

    for (projected_layer, _, method), rows in sets.items():
        if projected_layer == layer:
            perplexity = min(30, (len(rows) - 1) / 3)
            model = PCA(2) if method == "pca" else TSNE(perplexity=perplexity, random_state=0)
            model.fit_transform(states[rows])
    return {}


def probes(states: np.ndarray, layer: str, tasks: dict[Key, Table]) -> dict[Key, float]:
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.model_selection import PredefinedSplit, cross_val_predict
    from sklearn.neighbors import KNeighborsClassifier
    from sklearn.svm import SVC

    values = {}
    classifiers = {
        "knn": KNeighborsClassifier(),
        "svm": SVC(kernel="linear"),
        "forest": RandomForestClassifier(random_state=0),
    }
    for probe, table in tasks.items():
        x = states[[int(line["row"]) for line in table]]
        y = np.array([line["label"] for line in table])
        folds = PredefinedSplit([int(line["fold"]) for line in table])
        for name, classifier in classifiers.items():
            values[layer, *probe, name] = (cross_val_predict(classifier, x, y, cv=folds) == y).mean()
    return values


def main(part: str, export: Path, results: Path) -> None:
    layers = [str(layer) for layer in json.loads((export / "meta.json").read_text())["layers"]]
    states = np.load(export / "states.npy", mmap_mode="r")
    table = read_table(results / f"{part}.csv")
    analysed = list(dict.fromkeys(line["layer"] for line in table))
    work = defaultdict(list)
    if part == "geometry":
        with (export / "rows.jsonl").open(encoding="utf-8") as file:
            for index, row in enumerate(map(json.loads, file)):
                if row["site"] in ("step", "step_code"):
                    work[row["site"], str(row["step"])].append(index)
    elif part == "projections":
        for line in table:
            work[line["layer"], line["set"], line["method"]].append(int(line["row"]))
    else:
        for line in read_table(results / "predictions.csv"):
            if line["layer"] == analysed[0] and line["classifier"] == "majority":
                work[line["probe"],].append(line)

    analyse = {"geometry": geometry, "projections": projections, "probes": probes}[part]
    jobs = (delayed(analyse)(np.array(states[:, layers.index(layer)]), layer, work) for layer in analysed)
    theirs = {key: value for values in Parallel(n_jobs=-1)(jobs) for key, value in values.items()}
    print(json.dumps({"finished": time.time(), "agreement": agreement(part, table, theirs)}))


def agreement(part: str, table: Table, theirs: dict[Key, float]) -> str:
    if part == "geometry":
        ours = {(line["layer"], line["site"], line["step"], line["metric"]): line["value"] for line in table}
        return f"worst relative error {max(abs(float(ours[key]) / theirs[key] - 1) for key in theirs):.0e}"
    if part == "projections":
        return ""
    gaps = defaultdict(list)
    for line in table:
        key = (line["layer"], line["probe"], line["classifier"])
        if line["metric"] == "accuracy" and key in theirs:
            gaps[line["classifier"]].append(100 * abs(float(line["value"]) - theirs[key]))
    return "mean gap in points: " + ", ".join(f"{name} {np.mean(gap):.2f}" for name, gap in gaps.items())


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]))
