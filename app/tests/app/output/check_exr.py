"""Reads the picture of `balls` in layers.rs with OpenEXR's own library.

Usage: check_exr.py FILE
"""

import json
import sys

import numpy as np
import OpenEXR


def main() -> None:
    with OpenEXR.File(sys.argv[1], separate_channels=True) as file:
        assert len(file.parts) == 1
        nodes = json.loads(file.header()["floe:nodes"])
        layers = {name: channel.pixels for name, channel in file.channels().items()}
    kinds = dict.fromkeys(["R", "G", "B", "A", "motion.X", "motion.Y"], "float16")
    kinds |= {f"normal.{axis}": "float16" for axis in "XYZ"}
    kinds |= {"depth.Z": "float32", "id.node": "uint32", "id.particle": "uint32"}
    assert {name: str(pixels.dtype) for name, pixels in layers.items()} == kinds
    assert all(pixels.shape == (100, 160) for pixels in layers.values())

    def at(x: int, y: int, *names: str) -> list[float]:
        return [float(layers[name][y, x]) for name in names]

    # Even light from all round shows a colour as it is, with a reflection of 4%.
    assert np.allclose(at(80, 50, *"RGBA"), [40.04, 2.04, 0.54, 1], rtol=2e-3)
    assert at(0, 0, *"RGBA", "depth.Z", "id.node") == [0, 0, 0, 0, 1e10, 0]
    for particle, x in enumerate([40, 80, 120]):
        assert at(x, 50, "id.particle", "id.node") == [particle, nodes["balls"]]
        found = at(x, 50, "depth.Z", "motion.X", "motion.Y")
        assert np.allclose(found, [9.5, 0, 2 / 0.95], atol=0.02)
    assert at(60, 50, "id.node", "normal.X", "normal.Y", "normal.Z") == [nodes["wall"], 0, 0, 1]
    assert np.allclose(at(60, 50, "depth.Z", "motion.X", "motion.Y"), [20, 3, 0], atol=0.01)
    print("the layers hold")


if __name__ == "__main__":
    main()
