"""Writes an animated, skinned mesh as binary glTF, for the scripts that make the assets."""

import json
import struct
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.floating]
Indices = NDArray[np.integer]
Point = tuple[float, float, float]
# A node, the property that moves, and the accessors of the times and of the values.
Track = tuple[int, str, int, int]


def unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-12))


def animation(name: str, tracks: list[Track]) -> dict[str, Any]:
    samplers = [{"input": times, "output": values} for _, _, times, values in tracks]
    channels = [
        {"sampler": sampler, "target": {"node": node, "path": path}}
        for sampler, (node, path, _, _) in enumerate(tracks)
    ]
    return {"name": name, "samplers": samplers, "channels": channels}


class Glb:
    """Gathers the binary chunk, and the views and accessors that describe it."""

    def __init__(self) -> None:
        self.data = bytearray()
        self.views: list[dict[str, Any]] = []
        self.accessors: list[dict[str, Any]] = []

    def view(self, data: bytes) -> int:
        self.views.append({"buffer": 0, "byteOffset": len(self.data), "byteLength": len(data)})
        self.data.extend(data + bytes(-len(data) % 4))
        return len(self.views) - 1

    def store(self, values: ArrayLike, dtype: str, shape: str) -> int:
        array = np.ascontiguousarray(values, dtype)
        view = self.view(array.tobytes())
        kind = {"u1": 5121, "<i2": 5122, "<u2": 5123, "<f4": 5126}[dtype]
        rows = array.reshape(len(array), -1)
        self.accessors.append(
            {"bufferView": view, "componentType": kind, "count": len(rows), "type": shape}
            | {"min": rows.min(0).tolist(), "max": rows.max(0).tolist()}
        )
        return len(self.accessors) - 1

    def store_fractions(self, values: Floats, dtype: str, shape: str) -> int:
        """Stores numbers of size 1 or less as integers, which take less room."""
        accessor = self.store(np.rint(values * np.iinfo(dtype).max), dtype, shape)
        self.accessors[accessor]["normalized"] = True
        return accessor

    def write(self, name: str, document: dict[str, Any]) -> None:
        """Writes assets/`name`.glb."""
        document = document | {
            "accessors": self.accessors,
            "bufferViews": self.views,
            "buffers": [{"byteLength": len(self.data)}],
        }
        text = json.dumps(document, separators=(",", ":")).encode()
        text += b" " * (-len(text) % 4)
        body = struct.pack("<I4s", len(text), b"JSON") + text
        body += struct.pack("<I4s", len(self.data), b"BIN") + self.data
        path = Path(__file__).parent.parent / "assets" / f"{name}.glb"
        path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body)
