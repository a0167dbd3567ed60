"""Where submissions are graded: in this machine's threads, or on a Dask cluster's workers."""

import threading
import uuid
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from statlib.text import language, say, speaking
from statlib_tools.grading.runner.grader import Grader, Plan

Label = TypeVar("Label")
Item = TypeVar("Item")
Done = TypeVar("Done")

_graders: dict[str, Grader] = {}  # in each process, one for each run that it is serving
_starting = threading.Lock()


def call(
    run: str, plan: Plan, spoken: str, method: Callable[[Grader, Item], Done], item: Item
) -> Done:
    with _starting:
        if run not in _graders:
            _graders[run] = Grader(plan)
        grader = _graders[run]
    with speaking(spoken):  # neither a thread nor a cluster's worker inherits it
        return method(grader, item)


def finish(run: str) -> None:
    with _starting:
        if grader := _graders.get(run):
            grader.close()


def forget(run: str) -> None:
    finish(run)
    _graders.pop(run, None)


@dataclass(frozen=True)
class Workers:
    executor: Executor
    run: str
    plan: Any  # or, on a cluster, a future that stands for it
    size: int

    def submit(self, method: Callable[[Grader, Item], Done], item: Item) -> Future[Done]:
        """Call a method of a `Grader` on some worker."""
        return self.executor.submit(call, self.run, self.plan, language(), method, item)

    def each(
        self, method: Callable[[Grader, Item], Done], work: Iterable[tuple[Label, Item]]
    ) -> Iterator[tuple[Label, Future[Done]]]:
        """Finished calls, as they finish. Only a few are in memory at a time."""
        running: dict[Future[Done], Label] = {}

        def finished(leaving: int) -> Iterator[tuple[Label, Future[Done]]]:
            while len(running) > leaving:
                for future in wait(running, timeout=1, return_when=FIRST_COMPLETED).done:
                    yield running.pop(future), future

        for label, item in work:
            running[self.submit(method, item)] = label
            yield from finished(leaving=2 * self.size)
        yield from finished(leaving=0)


@contextmanager
def workers(plan: Plan, jobs: int, scheduler: str | None = None) -> Iterator[Workers]:
    run = uuid.uuid4().hex
    if scheduler:
        with cluster(scheduler) as client:
            # A task, unlike scattered data, is sent again if the worker that held it dies.
            shared = client.submit(
                Plan, plan.code, plan.files, plan.settings, plan.prose, pure=False
            )
            threads = sum(client.nthreads().values())
            try:
                yield Workers(client.get_executor(pure=False), run, shared, 2 * threads)
            finally:
                client.run(forget, run, on_error="ignore")
        return
    executor = ThreadPoolExecutor(jobs)
    try:
        yield Workers(executor, run, plan, jobs)
    finally:
        executor.shutdown(wait=False, cancel_futures=True)
        finish(run)  # which ends the children that the threads are waiting for
        executor.shutdown()
        forget(run)


def cluster(address: str) -> Any:
    from distributed import Client

    client = Client(address, timeout=20, set_as_default=False)
    try:
        client.wait_for_workers(1, timeout=60)
    except TimeoutError:
        client.close()
        raise ValueError(say(f"{address} has no workers.", f"{address} 上没有工作进程。")) from None
    return client
