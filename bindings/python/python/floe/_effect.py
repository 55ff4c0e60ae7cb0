"""A graph that is being simulated."""

import warnings
from collections.abc import Mapping, Sequence
from os import PathLike, fspath
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from floe import _native
from floe._errors import Error

_WHOLE = ("bool", "integer", "reference")


class Parameter(NamedTuple):
    """An exposed parameter."""

    kind: str
    range: tuple[float, float] | None
    """The ends of a slider. Values beyond them are allowed."""
    description: str
    value: Any


class Raised(NamedTuple):
    """What a Raise Event node reported."""

    name: str
    frame: int
    id: int
    position: tuple[float, float, float]
    value: float


class Arrays(NamedTuple):
    """An array for each particle: that of row `i` is `values[offsets[i]:offsets[i + 1]]`."""

    offsets: NDArray[np.uint32]
    values: NDArray[Any]


class Layer(NamedTuple):
    """What one Display node shows: `rows` copies of a shape."""

    name: str
    shape: str
    rows: int
    min_pixels: float
    additive: bool
    arrays: dict[str, NDArray[Any]]
    """`position`, `width`, `colour` and `orientation`, and whatever else the shape has."""


def _bytes(what: str, values: ArrayLike, row: tuple[int, ...], kind: type[np.generic]) -> bytes:
    """Refuses what has another shape, and whole numbers that would not stay as they are."""
    array = np.asarray(values)
    if array.dtype.kind not in "biuf" or array.ndim == 0 or array.shape[1:] != row:
        wanted = f"(count, {', '.join(map(str, row))})" if row else "(count,)"
        raise Error(f"{what} takes numbers of shape {wanted}, not {array.dtype} of {array.shape}")
    with np.errstate(all="ignore"):
        words = array.astype(kind)
    if kind is not np.float32 and not np.array_equal(words, array):
        raise Error(f"{what} takes whole numbers that fit in {words.dtype}")
    return words.tobytes()


def _array(kind: str, parts: int, words: bytearray) -> NDArray[Any]:
    if kind == "location":
        return np.frombuffer(words, [("triangle", np.int32), ("weights", np.float32, 2)])
    whole = np.uint64 if kind == "id" else np.int32
    values = np.frombuffer(words, whole if kind in ("id", *_WHOLE) else np.float32)
    if kind == "bool":
        return values.astype(bool)
    return values.reshape(-1, parts) if parts > 1 else values


class Effect:
    """Any thread may call it, and others run while it works. Calls take their turns."""

    def __init__(self, native: _native.Effect, *, warns: bool = True) -> None:
        self._native = native
        for warning in native.warnings() if warns else ():
            warnings.warn(warning, stacklevel=3)

    @classmethod
    def open(cls, path: str | PathLike[str]) -> "Effect":
        """Opens a `.floe` file."""
        return cls(_native.Effect.open(path))

    @classmethod
    def from_bytes(
        cls, graph: bytes | str, files: Mapping[str | PathLike[str], bytes] | None = None
    ) -> "Effect":
        """Opens a graph's text, with its files by their paths in it. Nothing is read from disk."""
        text = graph.encode() if isinstance(graph, str) else graph
        given = [(fspath(path), bytes(data)) for path, data in (files or {}).items()]
        return cls(_native.Effect.from_files([*given, ("<graph>", text)], "<graph>"))

    def copy(self) -> "Effect":
        """Another effect at the same moment, which shares the compiled graph and its files."""
        return Effect(self._native.copy(), warns=False)

    __copy__ = copy

    def parameters(self) -> dict[str, Parameter]:
        """The exposed parameters, by name."""
        return {row[0]: Parameter(*row[1:]) for row in self._native.parameters()}

    def set(self, name: str, value: object) -> None:
        """Sets a parameter from the next frame on."""
        self._native.set(name, value)

    def set_mesh(
        self,
        parameter: str,
        positions: ArrayLike,
        triangles: ArrayLike,
        *,
        normals: ArrayLike | None = None,
        uvs: ArrayLike | None = None,
        colours: ArrayLike | None = None,
    ) -> None:
        """Uses a mesh in place of the file that a path parameter names."""
        shading = [("`normals`", normals, 3), ("`uvs`", uvs, 2), ("`colours`", colours, 4)]
        arrays = [
            _bytes("`positions`", positions, (3,), np.float32),
            _bytes("`triangles`", triangles, (3,), np.uint32),
            *(
                b"" if values is None else _bytes(what, values, (parts,), np.float32)
                for what, values, parts in shading
            ),
        ]
        self._native.set_mesh(parameter, arrays)

    def set_pose(self, parameter: str, positions: ArrayLike) -> None:
        """Moves that mesh's vertices there during the next frame. Nothing is compiled."""
        self._native.set_pose(parameter, _bytes("`positions`", positions, (3,), np.float32))

    def set_image(self, parameter: str, pixels: ArrayLike) -> None:
        """Uses a picture in place of a file: sRGB bytes of (height, width, 4), as `render` gives."""
        array = np.asarray(pixels)
        height, width = (*array.shape, 0, 0)[:2]
        rgba = _bytes("a picture", array, (width, 4), np.uint8)
        self._native.set_image(parameter, (width, height), rgba)

    def layers(self) -> list[Layer]:
        """A copy of what the Display nodes show, for a renderer of your own."""
        found = []
        for name, shape, rows, min_pixels, additive, arrays in self._native.layers():
            named = {
                what: _array("scalar" if is_float else "integer", width, words)
                for what, width, is_float, words in arrays
            }
            found.append(Layer(name, shape, rows, min_pixels, additive, named))
        return found

    def send(self, name: str, position: Sequence[float] = (0, 0, 0), value: float = 0) -> None:
        """Sends an event, which the graph sees in the next frame."""
        self._native.send(name, list(position), value)

    def step(self) -> None:
        """Simulates one frame."""
        self._native.run(1)

    def run(self, frames: int) -> None:
        """Simulates several. Ctrl-C stops it between two, from where it can go on."""
        self._native.run(frames)

    def advance(self, seconds: float) -> int:
        """Lets seconds pass, and gives the frames that took. `render` then shows that moment."""
        return self._native.advance(seconds)

    def raised(self) -> list[Raised]:
        """What Raise Event nodes reported during the last `step`, `run` or `advance`."""
        return [Raised(*event) for event in self._native.raised()]

    def rewind(self) -> None:
        """Goes back to before the first frame."""
        self._native.rewind()

    def set_threads(self, threads: int) -> None:
        """The most threads that may work. It never changes a result."""
        self._native.set_threads(threads)

    def set_particle_limit(self, limit: int) -> None:
        """The most particles that a cloud may hold."""
        self._native.set_particle_limit(limit)

    def frame(self) -> int:
        """The last frame that was simulated; 0 before the first."""
        return self._native.frame()

    def fps(self) -> float:
        """Frames in each second."""
        return self._native.fps()

    def hash(self) -> str:
        """The text that `floe run` prints. It covers every attribute of every particle."""
        return f"{self._native.hash():016x}"

    def variable(self, name: str) -> Any:
        """What a Set Variable node has kept, or `None`."""
        return self._native.variable(name)

    def clouds(self) -> list[str]:
        """Their names, in running order."""
        return self._native.clouds()

    def cloud(self, name: str) -> dict[str, Any]:
        """A copy of `id` and of every attribute: an array with a row for each, or `Arrays`."""
        found: dict[str, Any] = {}
        for attribute, kind, parts, words, offsets in self._native.cloud(name):
            found[attribute] = _array(kind, parts, words)
            if offsets is not None:
                found[attribute] = Arrays(np.frombuffer(offsets, np.uint32), found[attribute])
        return found

    def write(self, cloud: str, attribute: str, values: ArrayLike) -> None:
        """Replaces an attribute of every particle. `values` has a row for each."""
        self._native.write(cloud, self._given(cloud, attribute, values))

    def add(self, cloud: str, position: ArrayLike, **attributes: ArrayLike) -> range:
        """Adds a particle for each row of `position`, and gives their ids."""
        attributes = {"position": position, **attributes}
        given = [self._given(cloud, name, values) for name, values in attributes.items()]
        return range(*self._native.add(cloud, len(np.asarray(position)), given))

    def _given(self, cloud: str, name: str, values: ArrayLike) -> tuple[str, bool, bytes]:
        known = dict(self._native.kinds(cloud)).get("colour" if name == "color" else name)
        if known is None:
            # Floe says what is wrong with the name.
            return name, True, b""
        kind, parts = known
        row, words = (parts,) if parts > 1 else (), np.int32 if kind in _WHOLE else np.float32
        return name, kind not in _WHOLE, _bytes(f"`{name}` of `{cloud}`", values, row, words)

    def render(
        self,
        width: int = 1280,
        height: int = 720,
        *,
        linear: bool = False,
        transparent: bool = False,
    ) -> NDArray[Any]:
        """A picture of (height, width, 4): sRGB bytes as in a PNG, or light as in an EXR file."""
        pixels = self._native.render((width, height), linear, transparent)
        return np.frombuffer(pixels, np.float32 if linear else np.uint8).reshape(height, width, 4)

    def _repr_png_(self) -> bytes:
        return _native.png((640, 360), self.render(640, 360).tobytes())

    def __repr__(self) -> str:
        return f"<floe.Effect at frame {self.frame()}, with {', '.join(self.clouds())}>"

    def save(self, path: str | PathLike[str]) -> None:
        """Writes the graph with all that was set and sent, so that `floe run` replays it."""
        self._native.save(path)

    def save_state(self) -> bytes:
        """All that `load_state` needs to go on from here to the same bits."""
        return self._native.save_state()

    def load_state(self, state: bytes) -> None:
        """Goes to a state of this graph."""
        self._native.load_state(state)
