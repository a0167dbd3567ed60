"""Jobs that each wait on a process of their own, done side by side."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context

from statlib_tools.publish.errors import BookError

Report = Callable[[str], None]  # is told what is being done
WORKERS = min(os.cpu_count() or 1, 8)


def side_by_side(job: Callable, arguments: Iterable) -> None:
    """Do every job, and then report all that failed: an author wants the whole list."""
    pool = ThreadPoolExecutor(WORKERS)
    try:
        # A new thread would not know the language of a `speaking` block.
        runs = [pool.submit(copy_context().run, job, each) for each in arguments]
        errors = [run.exception() for run in runs]
    finally:
        pool.shutdown(cancel_futures=True)
    for error in errors:
        if error and not isinstance(error, BookError):
            raise error
    if any(errors):
        raise BookError("\n\n".join(str(error) for error in errors if error))
