"""Writes SciPy's and scikit-learn's measures of agreement, on seeded scores that are full of ties."""

import json
from pathlib import Path

import numpy as np
from scipy.stats import pearsonr, spearmanr
from sklearn.metrics import cohen_kappa_score

random = np.random.default_rng(0)
cases = []
for n, levels, slope in [
    (6, (2, 6), 1),
    (40, (2, 6), 1),
    (40, (6, 6), -1),
    (60, (9, 3), 0.3),
    (30, (1000, 1000), 1),
]:
    shared = random.normal(size=n)
    latent = [shared, slope * shared + random.normal(size=n)]
    x, y = (
        np.round((count - 1) / (1 + np.exp(-2 * side))) for side, count in zip(latent, levels, strict=True)
    )
    passes = [side > side.mean() for side in (x, y)]
    cases.append(
        {
            "x": x.astype(int).tolist(),
            "y": y.astype(int).tolist(),
            "pearson": pearsonr(x, y).statistic,
            "spearman": spearmanr(x, y).statistic,
            "kappa": cohen_kappa_score(*passes),
        }
    )
path = Path(__file__).parent.parent / "test/fixtures/correlations.jsonl"
path.write_text("".join(json.dumps(case) + "\n" for case in cases))
