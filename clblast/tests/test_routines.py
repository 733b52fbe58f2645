"""Every routine in every type, against NumPy."""

import unittest

import numpy as np
from case import Case
from client import LETTERS, SIGNATURES, Queue, name_of
from references import REFERENCES, cases

QUEUE = Queue()


def sized(routine, letter, **sizes):
    case = Case(name_of(routine, letter), letter, 1)
    case.arguments.update(sizes)
    REFERENCES[routine](case)
    return case


class Routines(unittest.TestCase):
    def test_every_routine_has_a_reference(self):
        tested = {name_of(routine, letter) for routine in REFERENCES for letter in "SDCZH"}
        queued = {name for name, parameters in SIGNATURES.items() if ["cl_event*", "event"] in parameters}
        self.assertEqual(tested - {None}, queued)

    def test_random_calls(self):
        for routine in REFERENCES:
            with self.subTest(routine):
                for case in cases(routine, LETTERS, 24):
                    case.verify(QUEUE)

    def test_work_for_many_groups(self):
        for routine in "amax", "min", "had", "axpyBatched":
            sized(routine, "S", n=100_003).verify(QUEUE)
        for routine in "im2col", "col2im":
            sized(routine, "S", height=30, width=2500, stride_w=2).verify(QUEUE)

    def test_half_is_summed_in_f32(self):
        case = sized("asum", "H", n=20_000)
        case.assign("x", 1)
        case.expect("asum", 20_000)
        case.verify(QUEUE)

    def test_batches_in_several_parts(self):
        window = dict(kernel_h=3, kernel_w=3, stride_h=1, stride_w=1)
        sized("convgemm", "S", channels=4, height=300, width=300, batch_count=5, **window).verify(QUEUE)
        case = Case("SgemmBatched", "S", 2)
        case.arguments.update(m=1000, n=1000, k=1, batch_count=9)
        REFERENCES["gemmBatched"](case)
        case.arguments["alphas"][0] = 0
        self.assertGreater(len(set(case.alphas)), 1)
        before, after = case.value("c")[0], case.expected["c"]
        after[case.places["c"][0]] = case.betas[0] * before
        case.verify(QUEUE)

    def test_a_pointwise_convolution(self):
        window = dict(kernel_h=1, kernel_w=1, stride_h=1, stride_w=1, pad_h=0, pad_w=0)
        sized("convgemm", "S", **window).verify(QUEUE)

    def test_results_of_a_strided_batch_that_overlap_add_up(self):
        plain = dict(layout="ColMajor", a_transpose="No", b_transpose="No", alpha=1, beta=1)
        case = sized("gemmStridedBatched", "S", m=2, n=1, batch_count=3, **plain)
        case.arguments["c_stride"], case.places["c"] = 1, case.c_offset + np.arange(4)
        products = (case.value("a") @ case.value("b"))[..., 0]
        case.expect("c", case.value("c") + np.append(products[:, 0], 0) + np.append(0, products[:, 1]))
        case.verify(QUEUE)

    def test_a_search_passes_over_nan(self):
        for values, index in ([np.nan, 1, np.nan, 2], 3), ([np.nan] * 4, 0), ([np.nan, -np.inf] * 2, 1):
            case = sized("max", "S", n=4)
            case.assign("x", values)
            case.expect("imax", index)
            case.verify(QUEUE)

    def test_what_a_zero_multiplies_is_not_read(self):
        case = sized("had", "S", alpha=1, beta=0)
        case.assign("z", np.nan)
        case.verify(QUEUE)
