"""Matplotlib without pyplot, and with fixed margins, since its automatic layout would draw everything twice."""

import subprocess
import sys

import numpy as np
from matplotlib.figure import Figure
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform


def normal(*shape):
    return np.random.default_rng(1).normal(size=shape)


def saving(folder, format, draw):
    def work():
        figure = Figure(figsize=(5.5, 4), dpi=200)
        axes = figure.add_axes((0.14, 0.14, 0.66, 0.76), title="A title")
        draw(figure, axes)
        figure.savefig(folder / f"peer.{format}", dpi=200)

    return work


def matplotlib_scatter(folder, n, format):
    points = normal(n, 2)

    def draw(figure, axes):
        for k in range(10):
            axes.plot(*points[k::10].T, "o^sDvP*"[k % 7], ms=3, mew=0, alpha=0.8, label=f"class {k}")
        axes.set(xlabel="first", ylabel="second")
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1))

    return saving(folder, format, draw)


def matplotlib_cloud(folder, n, format):
    x, y = normal(2, n)
    return saving(folder, format, lambda _, axes: axes.plot(x, y, "o", ms=1, mew=0, alpha=0.14, rasterized=True))


def matplotlib_lines(folder, n, format):
    x = np.arange(1, n + 1)
    ys = np.log(x) * np.array([[1], [2], [3]]) + normal(3, n) * 0.1

    def draw(figure, axes):
        for k, y in enumerate(ys):
            axes.plot(x, y, marker="o" if n <= 30 else None, label=str(k + 1))
            axes.fill_between(x, y - 0.3, y + 0.3, alpha=0.22)
        axes.set(xlabel="width", ylabel="similarity")
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1))

    return saving(folder, format, draw)


def matplotlib_rdm(folder, n, format):
    rdm = pdist(normal(n, 10))
    middles, names = (np.arange(6) + 0.5) * n / 6, [f"class {k}" for k in range(6)]

    def draw(figure, axes):
        figure.colorbar(axes.imshow(squareform(rdm), interpolation="none"), label="dissimilarity")
        axes.set_xticks(middles, names)
        axes.set_yticks(middles, names)

    return saving(folder, format, draw)


def matplotlib_dendrogram(folder, n, format):
    tree = hierarchy.linkage(normal(n, 10), "average")
    return saving(folder, format, lambda _, axes: hierarchy.dendrogram(tree, ax=axes, orientation="right"))


def matplotlib_histogram(folder, n, format):
    values = normal(n)
    return saving(folder, format, lambda _, axes: axes.stairs(*np.histogram(values, 40), fill=True))


def matplotlib_from_start(folder, n):
    code = f"""
import numpy as np
from matplotlib.figure import Figure
figure = Figure(figsize=(4.86, 3.47))
figure.subplots().plot(*np.random.default_rng(1).normal(size=(2, {n})), "o", ms=3)
figure.savefig({str(folder / "peer.png")!r}, dpi=200)
"""
    return lambda: subprocess.run([sys.executable, "-c", code], check=True)
