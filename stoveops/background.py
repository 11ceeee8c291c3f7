"""Run a task off the caller's path, in both ways of running."""

from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

from celery import Task
from django.conf import settings
from django.db import connections, transaction


def enqueue(task: Task, *args: Any) -> None:
    """Queue `task` once the current transaction has committed."""
    if settings.EMBEDDED and settings.BACKGROUND_THREADS:
        transaction.on_commit(lambda: _lane(task.name).submit(_run_eagerly, task, args))
    else:
        transaction.on_commit(lambda: task.delay(*args))


@cache
def _lane(task_name: str) -> ThreadPoolExecutor:
    """A thread for each kind of task, so that a long import holds up no forecast."""
    return ThreadPoolExecutor(1, thread_name_prefix=task_name)


def _run_eagerly(task: Task, args: tuple[Any, ...]) -> None:
    try:
        task.delay(*args)
    finally:
        connections.close_all()
