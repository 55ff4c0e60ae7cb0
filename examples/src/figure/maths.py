"""Curves and rotations. Angles are in degrees."""

import numpy as np
from glb import Floats, unit
from numpy.typing import ArrayLike

MIRROR = np.array([-1.0, 1.0, 1.0])


def sin(degrees: ArrayLike) -> Floats:
    return np.asarray(np.sin(np.radians(degrees)))


def cos(degrees: ArrayLike) -> Floats:
    return np.asarray(np.cos(np.radians(degrees)))


def ease(value: ArrayLike, start: float, end: float) -> Floats:
    """Goes smoothly from 0 at `start` to 1 at `end`."""
    t = np.clip(np.subtract(value, start) / (end - start), 0, 1)
    return np.asarray(t * t * (3 - 2 * t))


def spline(knots: ArrayLike, values: ArrayLike, at: ArrayLike) -> Floats:
    """A smooth cubic through the rows of `values`."""
    times, rows = np.asarray(knots, float), np.asarray(values, float)
    slopes = np.gradient(rows, times, axis=0)
    i = np.clip(np.searchsorted(times, at) - 1, 0, len(times) - 2)
    span = (times[i + 1] - times[i])[..., None]
    t = np.asarray(at - times[i])[..., None] / span
    straight = rows[i] + (rows[i + 1] - rows[i]) * t * t * (3 - 2 * t)
    return np.asarray(straight + span * t * (1 - t) * (slopes[i] * (1 - t) - slopes[i + 1] * t))


def turn(x: ArrayLike = 0, y: ArrayLike = 0, z: ArrayLike = 0) -> Floats:
    """The matrix that turns about X, then Z, then Y."""
    about_x = np.array([[1, 0, 0], [0, cos(x), -sin(x)], [0, sin(x), cos(x)]])
    about_y = np.array([[cos(y), 0, sin(y)], [0, 1, 0], [-sin(y), 0, cos(y)]])
    about_z = np.array([[cos(z), -sin(z), 0], [sin(z), cos(z), 0], [0, 0, 1]])
    return np.asarray(about_y @ about_z @ about_x)


def quaternion(m: Floats) -> Floats:
    """Of a rotation of less than half a turn."""
    sines = [m[2, 1] - m[1, 2], m[0, 2] - m[2, 0], m[1, 0] - m[0, 1]]
    return unit(np.array([*sines, 1 + np.trace(m)]))
