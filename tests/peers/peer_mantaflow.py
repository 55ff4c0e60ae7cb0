"""Blender's Mantaflow smoke. It does not start in the `bpy` wheel, so this runs `blender` itself."""

import os
import sys
from pathlib import Path

import harness

if __name__ == "__main__":
    threads = str(harness.parse(["smoke"]).threads)
    options = ["--background", "--factory-startup", "--python-use-system-env", "--threads", threads]
    options += ["--python-exit-code", "1", "--python", str(Path(__file__).with_name("plume.py"))]
    # Without our own PATH, on which it would find a Python that is not its own.
    environment = {"PYTHONPATH": str(Path(__file__).parent), "PYTHONDONTWRITEBYTECODE": "1"}
    os.execvpe("blender", ["blender", *options, "--", *sys.argv[1:]], environment)
