"""Run, edit and render Floe's particle effects."""

from floe._effect import Arrays, Effect, Layer, Parameter, Raised
from floe._errors import Error, Problem
from floe._graph import Graph, Node
from floe._native import VERSION as __version__

__all__ = [
    "Arrays",
    "Effect",
    "Error",
    "Graph",
    "Layer",
    "Node",
    "Parameter",
    "Problem",
    "Raised",
    "__version__",
]
