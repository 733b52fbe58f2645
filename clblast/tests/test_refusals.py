"""CLBlast's statuses for bad arguments, with nothing written."""

import ctypes
import unittest

import numpy as np
from client import READ_ONLY, READ_WRITE, Queue, call
from references import REFERENCES, cases

QUEUE = Queue()
ROLES = {**dict(zip("abcxyz", "ABCXYZ")), "ap": "A", "im": "A", "col": "B", "kernel": "B", "result": "C"}


def every_case():
    return (case for routine in REFERENCES for case in cases(routine, "SCH", 2))


def unusable(name):
    role = ROLES.get(name, "Scalar")
    return f"InvalidMatrix{role}" if role in ("A", "B", "C") else f"InvalidVector{role}"


class Refusals(unittest.TestCase):
    def refuses(self, case, statuses, flags=READ_WRITE, **changes):
        status, buffers = case.run(QUEUE, flags, **changes)
        self.assertIn(status, statuses.split(), f"{case.name} with {changes} and {case.arguments}")
        for name, contents in buffers.items():
            np.testing.assert_array_equal(contents, case.contents[name])

    def test_empty_dimensions(self):
        for case in every_case():
            sizes = {"m", "n", "channels", "height", "width", "num_kernels", "kernel_w", "stride_h", "c_stride"}
            for size in case.arguments.keys() & (sizes if case.name[2] == "b" else sizes | {"k"}):
                self.refuses(case, "InvalidDimension", **{size: 0})
            if "batch_count" in case.arguments:
                self.refuses(case, "InvalidBatchCount", batch_count=0)

    def test_steps(self):
        for case in every_case():
            for name in case.contents:
                if f"{name}_inc" in case.arguments:
                    self.refuses(case, f"InvalidIncrement{ROLES[name]}", **{f"{name}_inc": 0})
                if f"{name}_ld" in case.arguments and (name == "c" or "alphas" not in case.arguments):
                    self.refuses(case, f"InvalidLeadDim{ROLES[name]}", **{f"{name}_ld": 0})

    def test_buffers_one_element_short(self):
        for case in every_case():
            for name, contents in case.contents.items():
                short = {f"{name}_buffer": QUEUE.buffer(contents[:-1])}
                self.refuses(case, f"InsufficientMemory{ROLES.get(name, 'Scalar')}", **short)

    def test_sizes_that_overflow(self):
        too_short = " ".join(f"InsufficientMemory{role} InvalidLeadDim{role}" for role in [*"ABCXYZ", "Scalar"])
        for case in every_case():
            for name, value in case.arguments.items():
                is_followed = not name.endswith(("_inc", "_ld", "_stride")) and name != "batch_count"
                for huge in [1 << 32, 1 << 63, (1 << 64) - 1] if type(value) is int and is_followed else []:
                    self.refuses(case, f"{too_short} InvalidDimension", **{name: huge})

    def test_unusable_buffers(self):
        stranger = Queue()
        for case in every_case():
            for name, contents in case.contents.items():
                for buffer in None, stranger.buffer(contents):
                    self.refuses(case, unusable(name), **{f"{name}_buffer": buffer})

    def test_read_only_outputs(self):
        for routine in "axpy", "gemm", "symv", "amax", "col2im", "gemmBatched":
            for case in cases(routine, "SH", 2):
                self.refuses(case, " ".join(map(unusable, case.expected)), READ_ONLY)

    def test_unknown_options_and_null_pointers(self):
        [case] = cases("gemmBatched", "S", 1)
        for change in dict(layout=ctypes.c_int(103)), dict(alphas=None), dict(c_offsets=None):
            self.refuses(case, "InvalidValue", **change)
        buffers = dict.fromkeys(["a_buffer", "b_buffer", "c_buffer", "event"])
        for queue in None, ctypes.byref(ctypes.c_void_p()):
            self.assertEqual(call(case.name, **case.arguments, **buffers, queue=queue), "InvalidCommandQueue")
        self.assertEqual(call("FillCache", device=None), "InvalidValue")
