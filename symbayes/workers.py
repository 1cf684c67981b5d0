"""Runs functions in processes that are stopped when they take too long or grow too large.

The processes are plain subprocesses, so a pool works where `multiprocessing` does not: in a
notebook, in a script with no main guard, and inside the workers of a cluster.
"""

import os
import pickle
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib import import_module
from queue import Empty, SimpleQueue
from threading import Event, Lock, Thread
from typing import IO, Any, NamedTuple, TypeVar

import psutil

from symbayes.errors import SymbayesError

T = TypeVar("T")

_LOOK_EVERY = 0.05
_START_SECONDS = 120
_MAIN = "import sys, symbayes.workers as w; w.serve(sys.argv[1:])"


class Limits(NamedTuple):
    seconds: float = 30
    megabytes: float = 1000


class StoppedError(SymbayesError):
    """The work passed a limit, was called off, or took its process down."""


class _Worker:
    def __init__(self, preload: Sequence[str]) -> None:
        settings = {
            "PYTHONPATH": os.pathsep.join(filter(None, sys.path)),
            "OPENBLAS_NUM_THREADS": "1",
        }
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", _MAIN, *preload],  # -P: no module of the current folder
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | settings,
            start_new_session=True,  # Ctrl-C is for the parent to handle
        )
        self.replies: SimpleQueue[tuple[bool, Any]] = SimpleQueue()
        self.usage: psutil.Process | None = None
        Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        assert self.process.stdin and self.process.stdout
        with self.process.stdout as replies, suppress(EOFError, pickle.UnpicklingError):
            while True:
                self.replies.put(pickle.load(replies))
        self.replies.put((False, StoppedError("Its process ended without an answer.")))

    def call(self, task: bytes, limits: Limits, is_called_off: Callable[[], bool]) -> Any:
        if self.usage is None:  # starting up does not count against the limits
            pid = self._reply(Limits(_START_SECONDS), is_called_off)
            self.usage = psutil.Process(pid)
        assert self.process.stdin
        with suppress(OSError):  # the reply tells of a process that has ended
            pickle.dump(task, self.process.stdin)
            self.process.stdin.flush()
        return self._reply(limits, is_called_off)

    def _reply(self, limits: Limits, is_called_off: Callable[[], bool]) -> Any:
        deadline = time.monotonic() + limits.seconds
        while not is_called_off():
            with suppress(Empty):
                succeeded, value = self.replies.get(timeout=_LOOK_EVERY)
                if succeeded:
                    return value
                raise value
            if time.monotonic() > deadline:
                raise StoppedError(f"It was stopped at the time limit of {limits.seconds:g} s.")
            if self.megabytes() > limits.megabytes:
                raise StoppedError(
                    f"It was stopped at the memory limit of {limits.megabytes:g} MB."
                )
        raise StoppedError("It was called off.")

    def megabytes(self) -> float:
        try:
            return self.usage.memory_info().rss / 2**20 if self.usage else 0
        except psutil.Error:
            return 0

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()
        assert self.process.stdin
        with suppress(OSError):
            self.process.stdin.close()


class Workers:
    """As many processes as there are calls at once. Each imports `preload`, and is used again."""

    def __init__(self, *preload: str) -> None:
        self._preload, self._idle = preload, list[_Worker]()
        self._lock, self._closed = Lock(), Event()

    def warm_up(self, count: int = 1) -> None:
        """Start processes ahead of need, until `count` are idle."""
        with self._lock:
            while len(self._idle) < count and not self._closed.is_set():
                self._idle.insert(0, _Worker(self._preload))

    def call(
        self,
        function: Callable[..., T],
        *arguments: Any,
        limits: Limits,
        called_off: Event | None = None,
    ) -> T:
        """The function's result. Whatever goes wrong in it comes back as a SymbayesError."""
        task, events = pickle.dumps((function, arguments)), (self._closed, called_off)
        worker, is_fit = self._take(), False
        try:
            result: T = worker.call(task, limits, lambda: any(e and e.is_set() for e in events))
            is_fit = True
            return result
        except SymbayesError as error:
            is_fit = not isinstance(error, StoppedError)
            raise
        finally:  # what one call left behind must not count against the next
            self._release(worker, is_fit and worker.megabytes() < limits.megabytes / 2)

    def _take(self) -> _Worker:
        with self._lock:
            while self._idle:
                if (worker := self._idle.pop()).process.poll() is None:
                    return worker
                worker.stop()
        return _Worker(self._preload)

    def _release(self, worker: _Worker, is_fit: bool) -> None:
        with self._lock:
            if is_fit and not self._closed.is_set():
                self._idle.append(worker)
            else:
                worker.stop()

    def close(self) -> None:
        """Stop every process, and call off the calls that are under way."""
        with self._lock:
            self._closed.set()
            while self._idle:
                self._idle.pop().stop()


def serve(preload: Sequence[str]) -> None:
    """The life of a worker, which ends when its parent closes the pipe or dies."""
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # stray prints must not reach the pipe
    for name in preload:
        import_module(name)
    tasks: SimpleQueue[bytes] = SimpleQueue()
    Thread(target=_receive, args=(sys.stdin.buffer, tasks), daemon=True).start()
    reply = pickle.dumps((True, os.getpid()))
    with suppress(BrokenPipeError):
        while True:
            replies.write(reply)
            replies.flush()
            reply = _outcome(tasks.get())
    os._exit(0)


def _receive(pipe: IO[bytes], tasks: SimpleQueue[bytes]) -> None:
    try:
        while True:
            tasks.put(pickle.load(pipe))
    finally:
        os._exit(0)


def _outcome(task: bytes) -> bytes:
    try:
        function, arguments = pickle.loads(task)
        return pickle.dumps((True, function(*arguments)))
    except SymbayesError as error:
        return pickle.dumps((False, error))
    except Exception as error:
        return pickle.dumps((False, own_fault(error)))


def own_fault(error: Exception) -> SymbayesError:
    """What to tell the user of an error that was not raised on purpose."""
    if isinstance(error, MemoryError):
        return StoppedError("symbayes ran out of memory.")
    return SymbayesError(f"symbayes failed on it, by a fault of its own: {error!r:.200}")
