"""The command. Each subcommand is imported only when it runs, so that --help is instant."""

import os
import sys
from collections.abc import Sequence
from importlib import import_module

from genesift.cli.arguments import parser
from genesift.schemas.startup import importing


class CommandError(Exception):
    """A failure that the user can put right. It is shown without a traceback."""


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the subcommand that the arguments name, which are by default the process's own."""
    options = vars(parser().parse_args(arguments))
    with importing():
        if "workers" in options and options["workers"] is None:
            options["workers"] = _usable_cores()
        command = import_module(f"genesift.cli.{options.pop('command')}")
    try:
        command.main(**options)
    except CommandError as error:
        sys.exit(f"genesift: {error}")
    except BrokenPipeError:  # As after `| head`. Python would complain again when it flushes.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(130)


def _usable_cores() -> int:
    """Allow for the process's affinity and for a container's CPU quota."""
    from joblib import cpu_count

    return int(cpu_count())
