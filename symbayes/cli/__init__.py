"""The command line. Each command's module is imported only when it is called."""

import gc
import io
import os
import sys
from collections.abc import Sequence

from cyclopts import App, CycloptsError

from symbayes import __version__
from symbayes.errors import SymbayesError

BAD_INPUT, OWN_FAULT = 2, 70

app = App(
    name="symbayes",
    help="Worked Bayesian derivations from a model as it stands on the blackboard.",
    version=__version__,
    result_action="return_value",
)
_COMMANDS = {
    "derive": "Show the worked steps.",
    "ask": "Print answers only.",
    "slides": "Write a Beamer or Quarto deck.",
    "plot": "Draw a figure.",
    "export": "Write LaTeX macros, or Python or R functions.",
    "check": "Judge each step of a homework file, or of a folder of them.",
    "families": "List the families and their conventions.",
    "serve": "Open the page in a browser.",
}
for order, (name, summary) in enumerate(_COMMANDS.items()):
    app.command(f"symbayes.cli.{name}:{name}", help=summary, sort_key=order)


def run() -> int:
    """The entry point. What was imported lives to the end, so the collector need not look at it."""
    gc.freeze()
    gc.set_threshold(50_000)
    try:
        return main()
    except Exception as error:  # Python's own status, 1, would say that a step is wrong
        from symbayes.workers import own_fault

        if sys.flags.dev_mode:
            raise
        print(f"{own_fault(error)}\nPYTHONDEVMODE=1 shows where.", file=sys.stderr)
        return OWN_FAULT


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        status = app(arguments, exit_on_error=False)
        sys.stdout.flush()
    except CycloptsError:
        return BAD_INPUT
    except SymbayesError as error:
        print(f"symbayes: {error}", file=sys.stderr)
        return BAD_INPUT
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except OSError as error:  # such as a full disk behind the output
        print(f"symbayes: {error}", file=sys.stderr)
        return BAD_INPUT
    return int(status or 0)
