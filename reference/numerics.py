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
    text = json.dumps(record, default=np.ndarray.tolist, separators=(",", ":"), allow_nan=False)
    (FIXTURES / f"{name}.json").write_text(text + "\n")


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


if __name__ == "__main__":
    # With more threads, which of several equally near rows KNN keeps depends on how the work was shared out.
    with threadpool_limits(1):
        main()
