"""Independent conversations at once. Threads need no event loop, so a notebook's is no obstacle."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, wait

from lab.llm.manual import AwaitingReply
from lab.runs.run import Paused


def together[Item, Result](
    work: Callable[[Item], Result], items: Iterable[Item], at_once: int = 32
) -> list[Result]:
    """`work` on each item, in order. One that stops does not stop the others.

    Afterwards the gravest stop is raised; every prompt that awaits a paste is listed in one.
    """
    pool = ThreadPoolExecutor(at_once)
    try:
        futures = [pool.submit(work, item) for item in items]
        wait(futures)
    finally:
        # After Ctrl-C, calls in flight still finish, so that their replies are stored.
        pool.shutdown(wait=False, cancel_futures=True)
    errors = [error for future in futures if (error := future.exception())]
    waiting = [error for error in errors if isinstance(error, AwaitingReply)]
    if graver := [error for error in errors if error not in waiting]:
        raise min(graver, key=lambda error: isinstance(error, Paused))
    if waiting:
        raise AwaitingReply([pending for error in waiting for pending in error.pending])
    return [future.result() for future in futures]
