"""Writes test/fixtures/numerics/: synthetic states, and what NumPy and scikit-learn make of them.

pip install numpy scikit-learn
python reference/numerics.py
"""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import sklearn
from numpy.typing import NDArray
from scipy import stats
from scipy.spatial.distance import pdist, squareform
from scipy.special import rel_entr
from sklearn.base import BaseEstimator
from sklearn.decomposition import PCA
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.manifold import TSNE
from sklearn.manifold._t_sne import _joint_probabilities_nn
from sklearn.metrics import accuracy_score, balanced_accuracy_score
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

FIXTURES = Path(__file__).resolve().parent.parent / "test" / "fixtures" / "numerics"
SEEDS = 10
FOLDS = 5
ROGUE = 10_000

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Labelled = tuple[Floats, Integers]


def clusters(seed: int, rows: int, columns: int, classes: int, separation: float) -> Labelled:
    """Overlapping classes of unequal size, in correlated noise with about unit spread a column."""
    rng = np.random.default_rng(seed)
    shares = np.linspace(2, 1, classes)
    labels = rng.choice(classes, rows, p=shares / shares.sum())
    centres = separation * rng.normal(size=(classes, columns))
    scales = np.arange(1, columns + 1) ** -0.4
    rotation, _ = np.linalg.qr(rng.normal(size=(columns, columns)))
    noise = rng.normal(size=(rows, columns)) * scales / np.sqrt(np.mean(scales**2))
    return centres[labels] + noise @ rotation, labels


def with_rogue(data: Labelled, spread: float = 1, offset: float = 0) -> Labelled:
    states = data[0].copy()
    states[:, 3] = states[:, 3] * spread + offset
    return states, data[1]


def tokens(seed: int, rows: int, columns: int, classes: int) -> Labelled:
    """Like layer 0: copies of a few embeddings, with Zipf's frequencies and labels that conflict."""
    rng = np.random.default_rng(seed)
    embeddings, usual = clusters(seed + 1, 120, columns, classes, 0.4)
    frequencies = 1 / np.arange(1, len(embeddings) + 1)
    ids = rng.choice(len(embeddings), rows, p=frequencies / frequencies.sum())
    labels = np.where(rng.random(rows) < 0.3, rng.integers(classes, size=rows), usual[ids])
    return embeddings[ids], labels


def geometry(states: Floats) -> dict[str, Any]:
    centred = states - states.mean(axis=0)
    spectrum = np.linalg.svd(centred, compute_uv=False) ** 2
    shares = spectrum[spectrum > 0] / spectrum.sum()
    return {
        "distance": np.linalg.norm(centred, axis=1).mean(),
        "erank": np.exp(-np.sum(shares * np.log(shares))),
        "id": spectrum.sum() ** 2 / np.sum(spectrum**2),
        "spectrum": spectrum,
    }


def pca(states: Floats) -> dict[str, Any]:
    model = PCA(3, svd_solver="full")
    return {"scores": model.fit_transform(states).T, "explained": model.explained_variance_ratio_}


def tsne(states: Floats) -> dict[str, Any]:
    # scikit-learn's tree fails on duplicate rows (a divergence of 3.1 on `tokens`), so they go without it.
    has_duplicates = len(np.unique(states, axis=0)) < len(states)
    model = TSNE(method="exact" if has_duplicates else "barnes_hut", random_state=0)
    embedding = model.fit_transform(states).astype(np.float64)
    # The model's own figure normalises Q by the tree's estimate; this one sums over every pair.
    neighbours = NearestNeighbors(n_neighbors=91).fit(states).kneighbors_graph(mode="distance")
    neighbours.data **= 2
    p = _joint_probabilities_nn(neighbours, model.perplexity, 0).toarray()
    kernel = squareform(1 / (1 + pdist(embedding, "sqeuclidean")))
    divergence = rel_entr(p, kernel / kernel.sum()).sum()
    return {"x": embedding[:, 0], "y": embedding[:, 1], "divergence": divergence}


def probe(
    make: Callable[[int], BaseEstimator], states: Floats, labels: Integers, folds: Integers
) -> dict[str, Any]:
    """The predictions for the first seed, and the scores for every seed."""
    runs = [
        cross_val_predict(make(seed), states, labels, cv=PredefinedSplit(folds[seed]))
        for seed in range(SEEDS)
    ]
    return {
        "predicted": runs[0],
        "accuracy": [accuracy_score(labels, run) for run in runs],
        "balancedAccuracy": [balanced_accuracy_score(labels, run) for run in runs],
    }


PROBES: dict[str, Callable[[int], BaseEstimator]] = {
    "majority": lambda _: DummyClassifier(),
    "knn": lambda _: KNeighborsClassifier(),
    "svm": lambda _: SVC(kernel="linear"),
    "forest": lambda seed: RandomForestClassifier(random_state=seed),
}


def write(name: str, data: Labelled, analyses: list[str]) -> None:
    stored = data[0].astype("<f4")
    states, labels = stored.astype(np.float64), data[1]
    rows, columns = states.shape
    folds = np.array([np.random.default_rng(seed).permutation(rows) % FOLDS for seed in range(SEEDS)])
    record: dict[str, Any] = {
        "versions": {"numpy": np.__version__, "scikit-learn": sklearn.__version__},
        "rows": rows,
        "columns": columns,
        "labels": labels,
        "folds": folds,
        "geometry": geometry(states),
        "pca": pca(states),
    }
    for analysis in ["majority", "knn", *analyses]:
        record[analysis] = (
            tsne(states) if analysis == "tsne" else probe(PROBES[analysis], states, labels, folds)
        )
    (FIXTURES / f"{name}.f32").write_bytes(stored.tobytes())
    write_json(name, record)


def write_json(name: str, record: dict[str, Any]) -> None:
    text = json.dumps(record, default=np.ndarray.tolist, separators=(",", ":"), allow_nan=False)
    (FIXTURES / f"{name}.json").write_text(text + "\n")


def read(name: str) -> tuple[Floats, dict[str, Any]]:
    record = json.loads((FIXTURES / f"{name}.json").read_text())
    states = np.fromfile(FIXTURES / f"{name}.f32", "<f4").reshape(record["rows"], -1)
    return states.astype(np.float64), record


def twonn(states: Floats) -> float:
    """The rate of an exponential, fitted with its largest tenth censored, and rid of its bias."""
    distances, _ = NearestNeighbors(n_neighbors=2, algorithm="ball_tree").fit(states).kneighbors()
    logs = np.sort(np.log(distances[:, 1] / distances[:, 0]))
    kept = int(np.ceil(0.9 * len(logs)))
    censored = stats.CensoredData(uncensored=logs[:kept], right=np.full(len(logs) - kept, logs[kept - 1]))
    return (kept - 1) / kept / stats.expon.fit(censored, floc=0)[1]


def spread(states: Floats) -> dict[str, float]:
    measured = geometry(states)
    spectrum = measured.pop("spectrum")
    return measured | {
        "relative_distance": measured["distance"] / np.linalg.norm(states, axis=1).mean(),
        "top_share": spectrum[0] / spectrum.sum(),
    }


def without_first_component(states: Floats) -> Floats:
    model = PCA(1, svd_solver="full").fit(states)
    return states - model.transform(states) @ model.components_


def hsic(x: Floats, y: Floats) -> float:
    """The unbiased estimator in its matrix form, up to a constant factor."""
    a, b = (np.where(np.eye(len(z), dtype=bool), 0, z @ z.T) for z in (x, y))
    n = len(a)
    return np.trace(a @ b) + a.sum() * b.sum() / (n - 1) / (n - 2) - 2 * (a @ b).sum() / (n - 2)


def paired(base: Floats, tuned: Floats) -> dict[str, float]:
    shift = np.linalg.norm(tuned - base, axis=1).mean()
    return {
        "cka": hsic(base, tuned) / np.sqrt(hsic(base, base) * hsic(tuned, tuned)),
        "mean_shift": shift,
        "relative_shift": shift / np.linalg.norm(base, axis=1).mean(),
    }


def jackknife(statistic: Callable[[Integers], float], rows: int) -> list[float]:
    """The value and its 95% interval. Row i is of problem i mod 10, and each problem is left out in turn."""
    places = np.arange(rows)
    value = statistic(places)
    left = np.array([statistic(places[places % 10 != problem]) for problem in range(10)])
    pseudo_values = 10 * value - 9 * left
    return [value, *stats.t.interval(0.95, 9, value, stats.sem(pseudo_values))]


def controls(name: str) -> dict[str, Any]:
    """The tuned checkpoint is x + sin(3x) / 2, which the tests can make too."""
    states, record = read(name)
    base = states[: len(states) // 10 * 10]
    tuned = (base + np.sin(3 * base) / 2).astype("<f4").astype(np.float64)
    rests = [without_first_component(each) for each in (base, tuned)]

    def change(metric: str, rows: Integers) -> float:
        return np.log(spread(tuned[rows])[metric] / spread(base[rows])[metric])

    def scaled(classifier: BaseEstimator) -> Integers:
        folds = PredefinedSplit(record["folds"][0])
        return cross_val_predict(
            make_pipeline(StandardScaler(), classifier), states, record["labels"], cv=folds
        )

    return {
        "bounds": {
            metric: np.exp(
                jackknife(lambda rows, metric=metric: np.log(spread(base[rows])[metric]), len(base))
            )
            for metric in spread(base)
        },
        "changes": {
            metric: jackknife(lambda rows, metric=metric: change(metric, rows), len(base))
            for metric in ("distance", "erank", "id")
        },
        "residuals": {
            "residual_distance": np.log(
                spread(rests[1])["relative_distance"] / spread(rests[0])["relative_distance"]
            ),
            "residual_erank": np.log(spread(rests[1])["erank"] / spread(rests[0])["erank"]),
            "residual_twonn": np.log(twonn(rests[1]) / twonn(rests[0])),
        },
        "twonn": twonn(base),
        "paired": paired(base, tuned),
        "knn_z": scaled(KNeighborsClassifier()),
        "svm_z": scaled(SVC(kernel="linear")),
    }


def write_controls() -> None:
    levels = [(level, freedom) for level in (0.95, 1 - 0.05 / 3) for freedom in (1, 2, 3, 9, 20, 999)]
    quantiles = [[level, freedom, stats.t.interval(level, freedom)[1]] for level, freedom in levels]
    write_json("controls", {"t": quantiles} | {name: controls(name) for name in ("wide", "tall", "binary")})


def main() -> None:
    FIXTURES.mkdir(parents=True, exist_ok=True)
    wide = clusters(0, rows=130, columns=160, classes=3, separation=0.17)
    tall = clusters(1, rows=401, columns=32, classes=4, separation=0.3)
    # scikit-learn's SVM keeps its kernel in float32, so it is no reference for the rogue variants.
    write("wide", wide, ["svm", "tsne"])
    write("wide-spread", with_rogue(wide, spread=ROGUE), [])
    write("wide-offset", with_rogue(wide, offset=ROGUE), [])
    write("tall", tall, ["svm", "forest", "tsne"])
    write("tall-spread", with_rogue(tall, spread=ROGUE), [])
    write("tall-offset", with_rogue(tall, offset=ROGUE), [])
    write("tokens", tokens(2, rows=500, columns=32, classes=5), ["svm", "forest", "tsne"])

    binary = clusters(4, rows=400, columns=40, classes=2, separation=0.2)
    write("binary", with_rogue(binary, spread=10, offset=30), ["svm", "forest"])

    states, labels = clusters(5, rows=500, columns=24, classes=50, separation=1)
    # A class of one row is absent from training whenever it is tested.
    labels[labels == 7] = 8
    labels[0] = 7
    write("fifty-classes", (100 * states, labels), ["svm", "forest", "tsne"])

    write_controls()


if __name__ == "__main__":
    # With more threads, which of several equally near rows KNN keeps depends on how the work was shared out.
    with threadpool_limits(1):
        main()
