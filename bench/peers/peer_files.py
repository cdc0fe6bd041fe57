import numpy as np
import pandas as pd
from PIL import Image


def pandas_csv(folder, rows, cols):
    return lambda: pd.read_csv(folder / "numbers.csv", header=None, dtype=float).to_numpy()


def pandas_survey(folder, rows, cols):
    return lambda: pd.read_csv(folder / "survey.csv", index_col="id")


def numpy_csv(folder, rows, cols):
    return lambda: np.loadtxt(folder / "numbers.csv", delimiter=",")


def numpy_npy(folder, rows, cols):
    return lambda: np.load(folder / "numbers.npy")


def numpy_npz(folder, rows, cols):
    return lambda: np.load(folder / "numbers.npz")["matrix"]


def pandas_write(folder, rows, cols):
    frame = pd.DataFrame(np.random.default_rng(1).normal(size=(rows, cols)))
    return lambda: frame.to_csv(folder / "theirs.csv", header=False, index=False)


def pillow_images(folder, count):
    return lambda: np.array([np.asarray(Image.open(file)).ravel() for file in sorted(folder.glob("*.pgm"))], float)
