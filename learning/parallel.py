"""Spreads database work over processes that never outlive the worker."""

import gc
import os
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context, parent_process
from threading import Thread

import django

MOST_PROCESSES = min(os.cpu_count() or 1, 4)


def on_every_core(work: Callable[[int], None], items: Iterable[int]) -> None:
    with ProcessPoolExecutor(
        MOST_PROCESSES, get_context("spawn"), _start, gc.get_threshold()
    ) as pool:
        list(pool.map(work, items))


def _start(*collection_thresholds: int) -> None:
    Thread(target=_exit_with_parent, daemon=True).start()
    gc.set_threshold(*collection_thresholds)
    django.setup()


def _exit_with_parent() -> None:
    if parent := parent_process():
        parent.join()
        os._exit(1)
