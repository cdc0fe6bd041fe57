"""JAX has no scaled conjugate gradient, so it is charged only for that method's two gradients an epoch, in single
precision, with compilation left out. Their cost does not depend on the numbers, so noise stands in for the data."""

import warnings
from multiprocessing import Pool
from pathlib import Path

import numpy as np

DIGITS = Path(__file__).resolve().parents[2] / "data" / "digits.csv"


def jax_gradients(rows, inputs, widths, classes, epochs):
    """All the networks at once: their first layers side by side, and their second layers padded to the widest."""
    import jax
    import jax.numpy as jnp

    draw = np.random.default_rng(1)
    widths = np.array(widths)
    samples = jnp.asarray(draw.uniform(size=(inputs, rows)), "float32")
    wanted = jnp.asarray(np.arange(rows) % classes == np.arange(classes)[:, None], "float32")
    own_units = np.add.outer(widths.cumsum() - widths, np.arange(widths.max())).clip(max=widths.sum() - 1)
    shapes = (widths.sum(), inputs), (widths.sum(), 1), (len(widths), classes, widths.max()), (len(widths), classes, 1)
    weights = [jnp.asarray(draw.normal(0, 0.05, shape), "float32") for shape in shapes]

    def loss(weights, samples):
        lower, lower_bias, upper, upper_bias = weights
        states = jnp.tanh(lower @ samples + lower_bias)
        states = states[own_units] if len(widths) > 1 else states[None]
        return -jnp.mean(wanted * jax.nn.log_softmax(upper @ states + upper_bias, axis=1))

    gradient = jax.jit(jax.grad(loss))

    def work(count=2 * epochs):
        for _ in range(count):
            jax.block_until_ready(gradient(weights, samples))

    work(1)
    return work


def jax_hue(folder, repeats, epochs):
    return jax_gradients(952, 421, list(range(5, 26)) * repeats, 10, epochs)


def jax_one(folder, rows, inputs, hidden, classes, epochs):
    return jax_gradients(rows, inputs, [hidden], classes, epochs)


def digits():
    table = np.loadtxt(DIGITS, delimiter=",", skiprows=1)
    return (table[:, :-1] / 8 - 1).astype("float32"), table[:, -1].astype(int)


def sklearn_fit(x, y, seed, epochs, batch):
    from sklearn.neural_network import MLPClassifier
    from threadpoolctl import threadpool_limits

    warnings.simplefilter("ignore")
    with threadpool_limits(1):
        MLPClassifier((64, 32), alpha=0, batch_size=batch, max_iter=epochs, n_iter_no_change=epochs, random_state=seed).fit(x, y)


def sklearn_adam(folder, networks, epochs, batch):
    import sklearn.neural_network  # noqa: F401 (loaded before the workers fork)

    x, y = digits()

    def work():
        with Pool() as pool:
            pool.starmap(sklearn_fit, [(x, y, seed, epochs, batch) for seed in range(networks)], chunksize=1)

    return work


def torch_adam(folder, networks, epochs, batch):
    """All the networks in one batched product, which is several times faster than a module for each."""
    try:
        import torch
    except ImportError:
        return None
    x, y = map(torch.tensor, digits())

    def work():
        sizes = (64, 64), (64, 32), (32, 10)
        weights = [(torch.randn(networks, *size) * 0.1).requires_grad_() for size in sizes]
        biases = [torch.zeros(networks, 1, size[1], requires_grad=True) for size in sizes]
        optimiser = torch.optim.Adam(weights + biases, fused=True)
        for _ in range(epochs):
            for rows in torch.rand(networks, len(x)).argsort(1).split(batch, 1):
                states = x[rows]
                for depth, (weight, bias) in enumerate(zip(weights, biases)):
                    states = torch.baddbmm(bias, states.relu() if depth else states, weight)
                optimiser.zero_grad()
                (networks * torch.nn.functional.cross_entropy(states.flatten(0, 1), y[rows].flatten())).backward()
                optimiser.step()

    return work
