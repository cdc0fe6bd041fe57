"""The colour and face studies in plain NumPy, with a process on each core."""

from itertools import combinations
from multiprocessing import Pool

from peer_content import descend, starting_layer  # First, since it limits OpenBLAS's threads.

import numpy as np
from scipy.spatial.distance import pdist
from scipy.special import log_softmax

TASKS = "hue", "value", "chroma"
LEVELS = "all", "prototypes", "within"


def hidden_states(x, classes, units, seed):
    rng = np.random.default_rng(seed)
    inputs, outputs = x.shape[1], classes.max() + 1
    order = rng.permutation(len(x))
    parts = order[: round(0.75 * len(x))], order[round(0.75 * len(x)) : round(0.9 * len(x))]
    (train, train_wanted), validation = ((x[rows], np.eye(outputs)[classes[rows]]) for rows in parts)

    def forward(w, rows):
        lower, upper = w[: (inputs + 1) * units].reshape(-1, units), w[(inputs + 1) * units :].reshape(-1, outputs)
        states = np.tanh(rows @ lower[:-1] + lower[-1])
        return states, log_softmax(states @ upper[:-1] + upper[-1], 1), upper[:-1]

    def objective(w):
        states, logs, upper = forward(w, train)
        errors = (np.exp(logs) - train_wanted) / logs.size
        below = errors @ upper.T * (1 - states**2)
        gradient = train.T @ below, below.sum(0), states.T @ errors, errors.sum(0)
        return -(train_wanted * logs).mean(), np.concatenate(gradient, axis=None), None

    lower = starting_layer(rng, inputs, units).reshape(-1, units)
    lower[:-1] *= 2 / np.ptp(x, axis=0)[:, None]
    lower[-1] -= (x.min(0) + x.max(0)) / 2 @ lower[:-1]
    best, least, failures = None, np.inf, 0
    for w in descend(objective, np.r_[lower.ravel(), rng.uniform(-1, 1, (units + 1) * outputs)]):
        loss = -(validation[1] * forward(w, validation[0])[1]).mean()
        best, least, failures = (w, loss, 0) if loss < least else (best, least, failures + (loss > least))
        if failures == 20:
            break
    return forward(best, x)[0]


def train_group(x, classes, widths):
    with Pool() as pool:
        return pool.starmap(hidden_states, [(x, classes, units, seed) for seed, units in enumerate(widths)], chunksize=1)


def agreement(first, second, classes, level):
    members = [classes == c for c in np.unique(classes)]
    views = {
        "all": [lambda points: points],
        "prototypes": [lambda points: np.stack([points[rows].mean(0) for rows in members])],
        "within": [lambda points, rows=rows: points[rows] for rows in members if rows.sum() > 2],
    }[level]
    scores = [np.corrcoef([pdist(view(points)) for points in first + second]) for view in views]
    count = len(first)
    return np.mean([r[:count, count:].mean() if second else r[np.triu_indices(count, 1)].mean() for r in scores])


def load(folder, name, *labels):
    return np.load(folder / f"{name}.npy"), *(np.load(folder / f"{name}-{label}.npy").ravel().astype(int) - 1 for label in labels)


def numpy_colour(folder):
    """Leaves out the comparisons of prototypes across data sets and with the circle, which cost next to nothing."""

    def work():
        nets, labels = {}, {}
        for name in "munsell-61", "munsell-421":
            x, *classes = load(folder, name, *TASKS)
            for task, own in zip(TASKS, classes):
                narrowest = 2 if name == "munsell-61" and task != "chroma" else 5
                nets[name, task], labels[name, task] = train_group(x, own, np.repeat(range(narrowest, 26), 5)), own
                for other in [x], [], [np.load(folder / f"{name}-solid.npy")]:
                    [agreement(nets[name, task], other, own, level) for level in LEVELS]
            for a, b in combinations(TASKS, 2):
                agreement(nets[name, a], nets[name, b], classes[0], "all")
        ids = ((folder / f"{name}-ids.txt").read_text().split("\n") for name in ("munsell-61", "munsell-421"))
        _, few, many = np.intersect1d(*ids, return_indices=True)
        for task in TASKS:
            sides = [h[few] for h in nets["munsell-61", task]], [h[many] for h in nets["munsell-421", task]]
            [agreement(*sides, labels["munsell-61", task][few], level) for level in ("all", "within")]

    return work


def numpy_fifth_of_faces(folder):
    """50 networks, where ours trains 250."""

    def work():
        for name in "cafe", "yale":
            x, people = load(folder, name, "person")
            x = x[:, np.ptp(x, axis=0) > 0]
            x = 2 * (x - x.min(0)) / np.ptp(x, axis=0) - 1
            for widths in [80] * 4, range(5, 26):
                nets = train_group(x, people, widths)
                [agreement(nets, [], people, level) for level in LEVELS]

    return work
