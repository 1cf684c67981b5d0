"""Runs a TeX engine, in a folder of its own and with shell escape off."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from symbayes.errors import ModelError

ENGINES = ("pdflatex", "lualatex", "xelatex", "tectonic")
SECONDS = 300
_OPTIONS = ("-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error")


def compiled(latex: str) -> tuple[bytes, str]:
    """The PDF, and the engine's log."""
    name = next(filter(shutil.which, ENGINES), None)
    if name is None:
        raise ModelError(
            f"A PDF needs a TeX engine, and none of {', '.join(ENGINES)} is on the PATH. "
            "Install one, or write a .tex or .html file instead."
        )
    options = ("--untrusted", "--keep-logs") if name == "tectonic" else _OPTIONS
    command = [os.path.abspath(shutil.which(name) or name), *options, "document.tex"]  # noqa: PTH100
    confined = (
        os.environ | {"openout_any": "p"} | ({} if name == "lualatex" else {"openin_any": "p"})
    )
    with tempfile.TemporaryDirectory() as place:
        source = Path(place, "document.tex")
        source.write_text(latex, encoding="utf-8")
        for _ in range(2 if "{beamer}" in latex else 1):  # the second run counts the frames
            log = _run(command, source, confined)
        return source.with_suffix(".pdf").read_bytes(), log


def _run(command: list[str], source: Path, environment: dict[str, str]) -> str:
    name = Path(command[0]).name
    try:
        run = subprocess.run(
            command,
            cwd=source.parent,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise ModelError(f"{name} did not finish in {SECONDS} seconds.") from None
    except OSError as error:
        raise ModelError(f"I cannot run {name}: {error.strerror}.") from None
    log = (run.stdout + run.stderr).decode(errors="replace")
    if run.returncode or not source.with_suffix(".pdf").exists():
        lines = log.strip().splitlines()
        start = next((at for at, line in enumerate(lines) if line.startswith("!")), -4)
        raise ModelError(f"{name} stopped:\n" + "\n".join(lines[start:][:4]))
    if lost := re.search(r"Missing character: There is no (\S+) .*font (?!nullfont)", log):
        raise ModelError(
            f"The font of {name} has no {lost[1]}. Write a .tex file, and give it a font that has."
        )
    return log
