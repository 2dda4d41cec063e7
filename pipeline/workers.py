"""An ordered, streaming map over worker processes.

`ProcessPoolExecutor` is not used: its workers share one pipe, so it hangs if one is killed while it sends a result.
"""

import multiprocessing
import signal
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from multiprocessing import resource_tracker
from queue import SimpleQueue
from typing import Any, TypeVar

from ..corpus.errors import BingliError, BingliWarning, warn

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


def _serve(connection: Any, work: Callable[[Any], Any]) -> None:
    """Answer with (result, error, warnings) until the parent goes away. Ctrl-C is the parent's to handle."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with suppress(EOFError, OSError), warnings.catch_warnings(record=True, category=BingliWarning, action="always") as said:
        while True:
            item, result, error = connection.recv(), None, None
            try:
                result = work(item)
            except Exception as problem:
                error = problem
            connection.send((result, error, [str(w.message) for w in said or () if w.category is BingliWarning]))


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Children inherit the mask, so Ctrl-C cannot catch them while they start. Windows has no such mask."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    resource_tracker.ensure_running()  # Starting it later would lift the mask.
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def parallel_map(work: Callable[[_Item], _Result], items: Iterable[_Item], jobs: int) -> Generator[_Result, None, None]:
    """Each worker gets its own copy of `work`. Only a few items are in flight, so memory stays flat."""
    context = multiprocessing.get_context("spawn")
    idle: SimpleQueue[Any] = SimpleQueue()
    processes = []
    warned: set[str] = set()

    def ask(item: _Item) -> tuple[_Result, Exception | None, list[str]]:
        connection = idle.get()
        try:
            connection.send(item)
            return connection.recv()
        except (EOFError, OSError):
            raise BingliError("A worker process died, perhaps for lack of memory. Try again with --jobs 1.") from None
        finally:
            idle.put(connection)

    def answer(future: Future[tuple[_Result, Exception | None, list[str]]]) -> _Result:
        result, error, messages = future.result()
        for message in messages:
            if message not in warned:
                warned.add(message)
                warn(message)
        if error:
            raise error
        return result

    threads = ThreadPoolExecutor(jobs)
    try:
        with _interrupts_held():
            for _ in range(jobs):
                ours, theirs = context.Pipe()
                process = context.Process(target=_serve, args=(theirs, work), daemon=True)
                process.start()
                processes.append(process)
                theirs.close()
                idle.put(ours)
        pending: deque[Future[Any]] = deque()
        for item in items:
            pending.append(threads.submit(ask, item))
            if len(pending) > 3 * jobs:
                yield answer(pending.popleft())
        yield from map(answer, pending)
    finally:
        for process in processes:
            process.kill()
        threads.shutdown(cancel_futures=True)
        for process in processes:
            process.join()
