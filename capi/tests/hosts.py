"""Checks of the library over a chosen BLAS."""

from pathlib import Path

from harness import LIBRARY, PREFIX, TESTS, Run, library, program, run

GEMMT_CALLS: int = 384


def over(host: str | Path, mode: str, *command: str | Path, **settings: str | Path) -> Run:
    return run(command, KILNBLAS_OFFLOAD=mode, KILNBLAS_HOST_BLAS=host, **settings)


def job(host: str | Path, mode: str, name: str, **settings: str | Path) -> Run:
    return over(host, mode, program("client.c"), name, **settings)


def gemmt(host: str | Path, mode: str, **settings: str | Path) -> Run:
    return over(host, mode, "/usr/bin/python3", TESTS / "gemmt_client.py", LIBRARY, **settings)


def compare(host: str | Path, mode: str, peer: str | Path, kind: str, **settings: str) -> Run:
    """Fails unless each call that `peer` accepts gives its result."""
    command = ["/usr/bin/python3", TESTS / "comparison_client.py", PREFIX, peer, kind]
    result = over(host, mode, *command, LD_PRELOAD=library("handlers.c"), **settings)
    *differences, summary = result.output.splitlines()
    if differences or result.messages or int(summary.split()[-1]) < 1000:
        raise AssertionError(result.output + result.errors)
    return result
