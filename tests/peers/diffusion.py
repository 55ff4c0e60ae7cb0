"""Times NumPy on the step of examples/benchmarks/diffusion.floe, and prints the medians."""

import statistics
import timeit

import numpy as np

COLUMNS, ROWS = 512, 288
RATE = np.float32(0.2)

padded = np.random.default_rng(0).random((ROWS + 2, COLUMNS + 2), dtype=np.float32)
heat = padded[1:-1, 1:-1]
left, right = padded[1:-1, :-2], padded[1:-1, 2:]
below, above = padded[:-2, 1:-1], padded[2:, 1:-1]
total = np.empty_like(heat)


def close_edges() -> None:
    padded[0], padded[-1] = padded[1], padded[-2]
    padded[:, 0], padded[:, -1] = padded[:, 1], padded[:, -2]


def as_usually_written() -> None:
    close_edges()
    heat[:] = heat + RATE * (left + right + below + above - 4 * heat)


def with_no_temporaries() -> None:
    close_edges()
    np.add(left, right, out=total)
    np.add(total, below, out=total)
    np.add(total, above, out=total)
    np.multiply(total, RATE, out=total)
    np.multiply(heat, 1 - 4 * RATE, out=heat)
    np.add(heat, total, out=heat)


if __name__ == "__main__":
    for step in (as_usually_written, with_no_temporaries):
        seconds = statistics.median(timeit.repeat(step, number=1, repeat=500))
        print(f"{step.__name__}: {seconds * 1000:.3f} ms")
