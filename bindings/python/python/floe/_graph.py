"""Building and editing graphs, with the commands that the editor uses."""

from dataclasses import dataclass
from os import PathLike

from floe import _native
from floe._effect import Effect


@dataclass(frozen=True)
class Node:
    """A node of a graph. As an input it is a wire from its first output, or from `node["port"]`."""

    id: str
    output: str = ""

    def __getitem__(self, output: str) -> "Node":
        return Node(self.id, output)

    def __str__(self) -> str:
        return f"{self.id}.{self.output}" if self.output else self.id


def _id(node: Node | str) -> str:
    return node.id if isinstance(node, Node) else node


class Graph:
    """A document. Each change is checked, happens whole or not at all, and can be undone."""

    def __init__(self) -> None:
        """A new one, as the editor's: one cloud with no steps."""
        self._native = _native.Graph()

    @classmethod
    def open(cls, path: str | PathLike[str]) -> "Graph":
        """Opens a `.floe` file."""
        graph = cls()
        graph._native = _native.Graph.open(path)
        return graph

    def nodes(self) -> dict[str, str]:
        """The type of each node, by its id."""
        return dict(self._native.nodes())

    def clouds(self) -> list[str]:
        """Their ids, in running order."""
        return self._native.clouds()

    def add(self, kind: str, /, **inputs: object) -> Node:
        """Adds a node. An input is a value, a `Node`, or for an execute port a list of those."""
        values: list[tuple[str, object]] = []
        wires: list[tuple[str, str]] = []
        for port, given in inputs.items():
            listed = given if isinstance(given, list | tuple) else [given]
            if listed and all(isinstance(source, Node) for source in listed):
                wires += [(port, str(source)) for source in listed]
            else:
                values.append((port, given))
        return Node(self._native.add(kind, values, wires))

    def append(self, *steps: Node | str, cloud: Node | str | None = None) -> None:
        """Wires nodes to the end of a cloud's steps, or of the first cloud's."""
        for step in steps:
            self.connect(step, self.clouds()[0] if cloud is None else cloud, "steps")

    def set(self, node: Node | str, port: str, value: object) -> None:
        """Types a value into an input. `None` goes back to its default."""
        self._native.set(_id(node), port, value)

    def connect(
        self, source: Node | str, node: Node | str, port: str, slot: int | None = None
    ) -> None:
        """Wires an output to an input. In an execute port it comes at `slot`, or last."""
        self._native.connect(str(source), _id(node), port, slot)

    def disconnect(self, node: Node | str, port: str, slot: int = 0) -> None:
        """Removes the wire that ends there."""
        self._native.disconnect(_id(node), port, slot)

    def delete(self, *nodes: Node | str) -> None:
        """Removes nodes with their wires."""
        self._native.delete([_id(node) for node in nodes])

    def mute(self, *nodes: Node | str, muted: bool = True) -> None:
        """A muted node does nothing."""
        self._native.mute([_id(node) for node in nodes], muted)

    def group(self, *nodes: Node | str) -> Node:
        """Makes a compound of nodes, with no change to any result."""
        return Node(self._native.group([_id(node) for node in nodes])[0])

    def expose(self, node: Node | str, port: str) -> str:
        """Makes a parameter of an input, and gives its name."""
        return self._native.expose(_id(node), port)

    def key(self, parameter: str, frame: float, value: object, ease: str = "linear") -> None:
        """Sets a key, which goes on to the next as `linear`, `smooth` or `hold`."""
        self._native.key(parameter, frame, value, ease)

    def configure(
        self,
        *,
        fps: float | None = None,
        first_frame: int | None = None,
        last_frame: int | None = None,
        substeps: int | None = None,
        pre_roll: int | None = None,
        seed: int | None = None,
        loop_period: int | None = None,
    ) -> None:
        """Changes the settings that are given."""
        whole = [first_frame, last_frame, substeps, pre_roll, seed, loop_period]
        self._native.configure(fps, whole)

    def undo(self) -> bool:
        """Whether there was a change to undo."""
        return self._native.undo()

    def redo(self) -> bool:
        """Whether there was a change to redo."""
        return self._native.redo()

    def text(self) -> str:
        """As a `.floe` file has it."""
        return self._native.text()

    def save(self, path: str | PathLike[str]) -> None:
        """Writes it, with paths that still lead to its files. New nodes make it tidy the layout."""
        self._native.save(path)

    def effect(self) -> Effect:
        """Compiles it as it is now. An error lists every problem."""
        return Effect(self._native.effect())
