"""What went wrong, as text and as data."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple


class Problem(NamedTuple):
    """One thing that is wrong, with as much of its place as is known."""

    node: str
    """Its id, after those of its compounds and a `/`. Empty if no node is at fault."""
    port: str | None
    file: Path | None
    line: int | None
    message: str


class Error(Exception):
    """A graph, a file or a value was refused, or a step failed."""

    def __init__(
        self,
        message: str,
        problems: Iterable[tuple[str, str | None, Path | None, int | None, str]] = (),
    ) -> None:
        super().__init__(message)
        listed = [Problem(*problem) for problem in problems]
        self.problems = listed or [Problem("", None, None, None, message)]
        self.node, self.port = self.problems[0].node, self.problems[0].port
