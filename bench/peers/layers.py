"""Recurrent and tiny networks in JAX, with each step's derivatives written out.

JAX's own threads do not help networks this small, so each core has a process, with its share in one compiled loop.
Compilation is left out.
"""

import os
from collections.abc import Callable
from functools import partial
from multiprocessing import Pipe, Process
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import numpy as np
from aliases import Array, Work

Train = Callable[..., Any]
Shapes = list[tuple[int, ...]]


def serve(
    core: int, count: int, train: Train, shapes: Shapes, data: list[Array], batched: bool, pipe: Connection
) -> None:
    os.sched_setaffinity(0, [core])
    import jax

    draw = np.random.default_rng(core)
    given = jax.device_put(([draw.uniform(-0.1, 0.1, (count, *shape)).astype("float32") for shape in shapes], data))

    def all_of(nets: Any, data: Any) -> Any:
        one = partial(train, jax, *data)
        return jax.vmap(one)(nets) if batched else jax.lax.map(one, nets)

    compiled = jax.jit(all_of).lower(*given).compile()
    while True:
        pipe.send(None)
        pipe.recv()
        jax.block_until_ready(compiled(*given))


def on_each_core(networks: int, train: Train, shapes: Shapes, data: list[Array], batched: bool = False) -> Work:
    cores, pipes = sorted(os.sched_getaffinity(0))[:networks], []
    for core, share in zip(cores, np.array_split(range(networks), len(cores))):
        here, there = Pipe()
        Process(target=serve, args=(core, len(share), train, shapes, data, batched, there), daemon=True).start()
        there.close()
        here.recv()
        pipes.append(here)

    def work() -> None:
        for pipe in pipes:
            pipe.send(None)
        for pipe in pipes:
            pipe.recv()

    return work


def change(state: Any, pull: Any) -> Any:
    """From the wanted change in a logistic unit's state to that in its sum."""
    return pull * (state - state * state)


def train_elman(jax: Any, pairs: Any, net: Any) -> Any:
    def after_word(carried: Any, pair: Any) -> tuple[Any, None]:
        last, (words, loop, bias, out, out_bias) = carried
        state = jax.nn.sigmoid(bias + words[pair[0]] + last @ loop)
        guess = jax.nn.sigmoid(out_bias + out @ state)
        above = change(guess, (jax.nn.one_hot(pair[1], len(guess)) - guess) / 10)
        below = change(state, above @ out)
        words = words.at[pair[0]].set(below + words[pair[0]])
        return (
            state,
            [words, loop + last[:, None] * below, bias + below, out + above[:, None] * state, out_bias + above],
        ), None

    return jax.lax.scan(after_word, (0 * net[2] + 0.5, net), pairs)[0]


def jax_elman(folder: Path, networks: int, hidden: int, words: int, rows: int, epochs: int) -> Work:
    text = np.resize(np.random.default_rng(1).integers(words, size=rows), rows * epochs + 1).astype("int32")
    shapes: Shapes = [(words, hidden), (hidden, hidden), (hidden,), (words, hidden), (words,)]
    return on_each_core(networks, train_elman, shapes, [np.stack([text[:-1], text[1:]], 1)])


def train_through_time(jax: Any, xs: Any, ys: Any, order: Any, net: Any) -> Any:
    jnp = jax.numpy

    def gradients(net: Any, x: Any, y: Any) -> Any:
        into, loop, bias, out, out_bias = net
        start, back = jnp.zeros((x.shape[1], len(bias))), loop.T
        states = jax.lax.scan(lambda last, sums: (jnp.tanh(sums + last @ loop),) * 2, start, bias + x @ into)[1]
        above = (out_bias + states @ out - y) * 2 / y.size
        below = jax.lax.scan(
            lambda later, at: ((later @ back + at[0]) * (1 - at[1] * at[1]),) * 2,
            start,
            (above @ out.T, states),
            reverse=True,
        )[1]
        x, states, above, below = (array.reshape(-1, array.shape[-1]) for array in (x, states, above, below))
        return [
            x.T @ below,
            states[: -len(start)].T @ below[len(start) :],
            below.sum(0),
            states.T @ above,
            above.sum(0),
        ]

    def after_batch(carried: Any, chosen: Any) -> tuple[Any, None]:
        net, mean, square, count = carried
        gradient = gradients(net, xs[chosen], ys[chosen])
        mean = jax.tree.map(lambda m, g: 0.9 * m + 0.1 * g, mean, gradient)
        square = jax.tree.map(lambda v, g: 0.999 * v + 0.001 * g * g, square, gradient)
        rate = 1e-3 * jnp.sqrt(1 - 0.999**count) / (1 - 0.9**count)
        net = jax.tree.map(lambda w, m, v: w - rate * m / (jnp.sqrt(v) + 1e-8), net, mean, square)
        return (net, mean, square, count + 1), None

    zeros = jax.tree.map(jnp.zeros_like, net)
    return jax.lax.scan(after_batch, (net, zeros, zeros, jnp.float32(1)), order)[0][0]


def jax_through_time(
    folder: Path,
    networks: int,
    inputs: int,
    hidden: int,
    outputs: int,
    batches: int,
    batch: int,
    steps: int,
    epochs: int,
) -> Work:
    draw = np.random.default_rng(1)
    xs, ys = (draw.uniform(-1, 1, (batches, steps, batch, width)).astype("float32") for width in (inputs, outputs))
    shapes: Shapes = [(inputs, hidden), (hidden, hidden), (hidden,), (hidden, outputs), (outputs,)]
    return on_each_core(networks, train_through_time, shapes, [xs, ys, np.arange(batches * epochs) % batches])


def train_semantic(jax: Any, facts: Any, order: Any, net: Any) -> Any:
    def after_row(net: Any, row: Any) -> tuple[Any, None]:
        items, middle, relations, out = net
        concept = jax.nn.sigmoid(items[row // 4] - 2)
        state = jax.nn.sigmoid(relations[row % 4] - 2 + concept @ middle)
        guess = jax.nn.sigmoid(state @ out - 2)
        above = change(guess, (facts[row] - guess) / 10)
        below = change(state, out @ above)
        items = items.at[row // 4].set(change(concept, middle @ below) + items[row // 4])
        relations = relations.at[row % 4].set(below + relations[row % 4])
        return [items, middle + concept[:, None] * below, relations, out + state[:, None] * above], None

    return jax.lax.scan(after_row, net, order)[0]


def jax_semantic(folder: Path, networks: int, items: int, concept: int, hidden: int, outputs: int, epochs: int) -> Work:
    """Its networks share one order of rows, which lets them run as a batch."""
    draw = np.random.default_rng(1)
    facts = (draw.integers(12, size=(4 * items, outputs)) == 0).astype("float32")
    order = draw.random((epochs, 4 * items)).argsort(1).ravel().astype("int32")
    shapes: Shapes = [(items, concept), (concept, hidden), (4, hidden), (hidden, outputs)]
    return on_each_core(networks, train_semantic, shapes, [facts, order], batched=True)
