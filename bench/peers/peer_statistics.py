import numpy as np
from scipy.spatial.distance import pdist, squareform


def space(points, dimensions=5, seed=1):
    return np.tanh(np.random.default_rng(seed).normal(size=(points, dimensions)))


def skbio_mantel(folder, points):
    from skbio.stats.distance import DistanceMatrix, mantel

    first, second = (DistanceMatrix(pdist(space(points, seed=seed))) for seed in (1, 2))
    return lambda: mantel(first, second, permutations=9999, alternative="greater", seed=1)


def scipy_linkage(folder, points, dimensions, linkage):
    from scipy.cluster import hierarchy

    x = space(points, dimensions)
    return lambda: hierarchy.linkage(x, linkage)


def sklearn_pca(folder, points, dimensions):
    from sklearn.decomposition import PCA

    x = space(points, dimensions)
    return lambda: PCA(10).fit_transform(x)


def scipy_mds(folder, points):
    from scipy.linalg import eigh

    x = space(points)

    def work():
        squares = squareform(pdist(x, "cityblock")) ** 2
        squares -= squares.mean(0)
        squares -= squares.mean(1, keepdims=True)
        return eigh(-squares / 2, subset_by_index=[points - 2, points - 1], overwrite_a=True)

    return work
