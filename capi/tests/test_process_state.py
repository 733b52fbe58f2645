"""The program keeps its signals and floating-point environment, and survives a lack of memory."""

import os
import signal
import tempfile
import unittest
from pathlib import Path

from harness import OPENBLAS, PREFIX, REFERENCE_BLAS, Run, program, run, shim

POCL: Path = Path("/etc/OpenCL/vendors/pocl.icd")
OCLGRIND: str = "/usr/lib/oclgrind/liboclgrind-rt-icd.so"
# PoCL loads this when it starts its device.
POCL_STARTED: str = "libpocl-devices"
# With the reference as the host, `auto` tries the device.
MODES_AND_HOSTS: list[tuple[str, str | Path]] = [("auto", OPENBLAS), ("auto", REFERENCE_BLAS), ("always", "none")]


def job(name: str, mode: str, host: str | Path, status: int = 0, **settings: str | Path) -> Run:
    command = [program("process_state.c"), name]
    return run(command, PREFIX, status=status, KILNBLAS_OFFLOAD=mode, KILNBLAS_HOST_BLAS=host, **settings)


def vendors(*drivers: str) -> dict[str, str]:
    """Settings with which ocl-icd finds only these drivers, in this order."""
    directory = Path(tempfile.mkdtemp(dir=PREFIX))
    for at in range(len(drivers)):
        (directory / f"{at}.icd").touch()
    for name, driver in zip(os.listdir(directory), drivers):
        (directory / name).write_text(driver)
    return {"OCL_ICD_VENDORS": str(directory), "OCL_ICD_FILENAMES": "", "KILNBLAS_DEVICE": "", "LD_DEBUG": "files"}


class Drivers(unittest.TestCase):
    def test_opencl_is_not_loaded_for_a_cpu_beside_a_tuned_blas(self) -> None:
        pocl = vendors(POCL.read_text())
        for settings in [pocl, {**pocl, "OCL_ICD_VENDORS": str(POCL)}, {**vendors(OCLGRIND), "KILNBLAS_DEVICE": "CPU"}]:
            self.assertNotIn("libOpenCL", job("products", "auto", OPENBLAS, **settings).errors)

    def test_another_driver_or_a_named_device_is_asked(self) -> None:
        pocl = POCL.read_text()
        for settings in [vendors(pocl, "libgpu.so"), {**vendors(pocl), "KILNBLAS_DEVICE": "pocl"}]:
            self.assertIn(POCL_STARTED, job("products", "auto", OPENBLAS, **settings).errors)

    def test_pocl_is_not_started_behind_a_gpu(self) -> None:
        settings = vendors(OCLGRIND, POCL.read_text())
        as_gpu = {"OPENCL_DYLIB_PATH": shim(), "SHIM_FAULTS": "small-gpu", "OCL_ICD_PLATFORM_SORT": "none"}
        result = job("rounding", "always", "none", **settings, **as_gpu)
        self.assertEqual(result.counts, [(1, 0)])
        self.assertNotIn(POCL_STARTED, result.errors)


class State(unittest.TestCase):
    def check_each_mode(self, name: str, status: int = 0) -> None:
        for mode, host in MODES_AND_HOSTS:
            with self.subTest(mode=mode, host=host):
                self.assertEqual(job(name, mode, host, status).messages, [])

    def test_signal_handlers_are_kept_and_a_division_by_zero_traps(self) -> None:
        self.check_each_mode("signals", -signal.SIGFPE)

    def test_floating_point_traps_do_not_fire(self) -> None:
        self.check_each_mode("traps")

    def test_padding_raises_nothing_in_the_kernels(self) -> None:
        for name in ["vector_padding", "matrix_padding"]:
            with self.subTest(name):
                job(name, "always", "none", KILNBLAS_DEVICE="pocl")

    def test_floating_point_flags_are_kept(self) -> None:
        self.check_each_mode("flags")

    def test_the_device_rounds_to_nearest_and_the_mode_is_kept(self) -> None:
        self.assertEqual(job("rounding", "always", "none").counts, [(1, 0)])

    def test_the_host_takes_calls_that_there_is_no_memory_for(self) -> None:
        # Freed memory goes back to the system at once, so that the limit is what counts.
        settings = {"KILNBLAS_DEVICE": "pocl", "MALLOC_ARENA_MAX": "1", "MALLOC_MMAP_THRESHOLD_": "65536"}
        for name in ["low_memory", "memory_for_some_strips", "no_memory"]:
            with self.subTest(name):
                result = job(name, "always", REFERENCE_BLAS, **settings)
                [message], [(on_device, on_host)] = result.messages, result.counts
                self.assertIn("memory", message)
                self.assertTrue(on_device > 0 and on_host > 0, result.counts)
