"""The workers that the flags ask for."""

from __future__ import annotations

from contextlib import AbstractContextManager

from arena.cli.render.output import note
from arena.cli.settings import Choices
from arena.errors import Failure
from arena.tournament.workers.local import Workers, local_workers


def open_workers(choices: Choices) -> AbstractContextManager[Workers]:
    if choices.cluster is None:
        return local_workers(choices.worker_count())
    try:
        import distributed  # noqa: F401
    except ImportError:
        raise Failure(
            "--cluster needs the cluster extra: pip install 'loveletter-arena[cluster]'"
        ) from None
    from arena.tournament.workers.cluster.pool import cluster_workers

    if choices.workers is not None:
        note("--workers is ignored with --cluster: every worker of the cluster plays.")
    return cluster_workers(choices.cluster, note)
