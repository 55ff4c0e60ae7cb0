"""The command line, with no editor."""

import signal
import sys
import sysconfig
from pathlib import Path

from floe._native import command_line


def main() -> int:
    """Runs it, and gives its exit status."""
    # Floe stops by itself, with every file whole.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    started = Path(sys.argv[0]).absolute()
    installed = Path(sysconfig.get_path("scripts"), "floe")
    return command_line(installed if started.suffix == ".py" else started, sys.argv[1:])


if __name__ == "__main__":
    sys.exit(main())
