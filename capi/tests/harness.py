"""Builds and runs programs with the installed library, and reads what it reports."""

import json
import os
import shlex
import subprocess
import sysconfig
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

TESTS: Path = Path(__file__).resolve().parent
PREFIX: Path = Path(os.environ["TEST_PREFIX"])
LIBRARY: Path = PREFIX / "lib/libkilnblas_capi.so"
SYSTEM: Path = Path("/usr/lib") / sysconfig.get_config_var("MULTIARCH")
REFERENCE: Path = SYSTEM / "blas"
REFERENCE_BLAS: Path = REFERENCE / "libblas.so.3"
OPENBLAS: str = "libopenblas.so.0"
MARK: str = "kilnblas: "


def output(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def pkg_config(*options: str) -> list[str]:
    return shlex.split(output("pkg-config", *options, PREFIX / "lib/pkgconfig/kilnblas.pc"))


LINK_FLAGS: list[str] = [*pkg_config("--libs"), f"-Wl,-rpath,{LIBRARY.parent}"]


def build(source: str, *options: str | Path) -> Path:
    """Compiles a C file of the tests to a new file."""
    built = Path(tempfile.mkdtemp(dir=PREFIX)) / Path(source).stem
    output("cc", TESTS / source, "-o", built, "-Wall", "-Werror", *pkg_config("--cflags"), *options)
    return built


@cache
def program(source: str, *options: str) -> Path:
    """A program that is linked as the manual says."""
    return build(source, *options, *LINK_FLAGS, "-lm", "-ldl")


@cache
def library(source: str, *options: str | Path) -> Path:
    return build(source, "-shared", "-fPIC", "-Wl,--no-as-needed", *options)


@cache
def shim() -> Path:
    """A loader that injects the faults in SHIM_FAULTS."""
    return library("../../tests/support/shim.c", "-w", "-l:libOpenCL.so.1", "-ldl")


@dataclass
class Run:
    status: int
    output: str
    errors: str

    @property
    def lines(self) -> list[str]:
        """What the library wrote to stderr."""
        return [line[len(MARK) :] for line in self.errors.splitlines() if line.startswith(MARK)]

    @property
    def stats(self) -> list[dict[str, int]]:
        """The counts of each process."""
        return [json.loads(line) for line in self.lines if line.startswith("{")]

    @property
    def counts(self) -> list[tuple[int, int]]:
        """The device calls and host calls of each process."""
        return [(stats["device_calls"], stats["host_calls"]) for stats in self.stats]

    @property
    def messages(self) -> list[str]:
        return [line for line in self.lines if not line.startswith("{")]


def run(
    command: Sequence[str | Path],
    directory: Path | str | None = None,
    text: str = "",
    status: int = 0,
    **settings: str | Path,
) -> Run:
    """Runs a command with `text` as its input and `settings` added to its environment."""
    environment = {**os.environ, "KILNBLAS_STATS": "1", "KILNBLAS_OFFLOAD": "", **settings}
    seconds = int(os.environ.get("TEST_SECONDS", "900"))
    done = subprocess.run(
        command, cwd=directory, env=environment, input=text, text=True, capture_output=True, timeout=seconds
    )
    if done.returncode != status:
        raise AssertionError(f"{command} ended with {done.returncode}\n{done.stdout}\n{done.stderr}")
    return Run(done.returncode, done.stdout, done.stderr)
