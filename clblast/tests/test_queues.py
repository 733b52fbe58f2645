"""The caller's queues, buffers and threads."""

import ctypes
import unittest
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from client import OUT_OF_ORDER, WRITE_ONLY, Context, Event, Queue, call
from references import REFERENCES, cases


def verify(queue, routines, letters="S", count=1, **options):
    for routine in routines:
        for case in cases(routine, letters, count):
            case.verify(queue, **options)


class HeapCounts(ctypes.Structure):
    _fields_ = [("counts", ctypes.c_size_t * 10)]


def allocated_megabytes():
    """What malloc has handed out, mapped or not. The resident size would also count the gaps between."""
    query = ctypes.CDLL(None).mallinfo2
    query.restype = HeapCounts
    counts = query().counts
    return (counts[4] + counts[7]) / 1e6


class Queues(unittest.TestCase):
    def test_out_of_order_queues(self):
        verify(Queue(properties=OUT_OF_ORDER), REFERENCES, "SH", 3)

    def test_write_only_buffers(self):
        verify(Queue(), REFERENCES, "SH", 3, flags=WRITE_ONLY)

    def test_two_queues_may_write_different_elements_of_a_write_only_buffer(self):
        first = Queue()
        second, x, y = Queue(first.context), first.buffer(np.ones(9, np.float32)), np.zeros(1 << 21, np.float32)
        y = first.buffer(y, WRITE_ONLY)
        copy = dict(n=9, x_buffer=x, x_offset=0, x_inc=1, y_buffer=y, y_inc=1 << 17)
        before, releases = allocated_megabytes(), [first.hold(), second.hold()]
        for offset in range(40):
            self.assertEqual([first, second][offset % 2].call("Scopy", **copy, y_offset=offset), "Success")
        self.assertLess(allocated_megabytes() - before, 100)
        for release in releases:
            release()
        y.read(second)
        self.assertEqual(y.read(first).sum(), 9 * 40)

    def test_input_and_output_in_one_buffer(self):
        queue, values = Queue(), np.arange(8, dtype=np.float32).reshape(2, 4)
        both = queue.buffer(values)
        places = dict(a_buffer=both, a_offset=0, a_ld=4, b_buffer=both, b_offset=0, b_ld=4)
        product = dict(layout="RowMajor", a_transpose="No", b_transpose="No", m=2, n=2, k=2, alpha=1, beta=0)
        self.assertEqual(queue.call("Sgemm", **product, **places, c_buffer=both, c_offset=2, c_ld=4), "Success")
        np.testing.assert_array_equal(both.read(), [[0, 1, 4, 5], [4, 5, 20, 29]])

    def test_calls_return_while_the_queue_is_held_and_the_event_covers_the_routine(self):
        for properties in 0, OUT_OF_ORDER:
            queue = Queue(properties=properties)
            release, pending = queue.hold(), []
            for case in (case for routine in REFERENCES for case in cases(routine, "SH", 1)):
                event, buffers = Event(), {name: queue.buffer(it) for name, it in case.contents.items()}
                named = {f"{name}_buffer": buffer for name, buffer in buffers.items()}
                self.assertEqual(queue.call(case.name, event, **case.arguments, **named), "Success")
                pending.append((case, event, buffers))
            self.assertFalse(any(event.is_complete() for _, event, _ in pending))
            release()
            reader = Queue(queue.context)
            for case, event, buffers in pending:
                event.wait()
                for name, expected in case.expected.items():
                    np.testing.assert_allclose(buffers[name].read(reader), expected, atol=0.02, err_msg=case.name)

    def test_threads_on_shared_and_private_queues_while_the_cache_is_cleared(self):
        context = Context()
        shared = Queue(context)

        def work(index):
            queue = [shared, Queue(context), Queue()][index % 3]
            verify(queue, ["gemm", "symv", "amax", "gemmBatched"], "SH", 4)
            return call("ClearCache")

        with ThreadPoolExecutor(6) as pool:
            self.assertEqual(set(pool.map(work, range(12))), {"Success"})

    def test_more_queues_than_are_kept(self):
        context = Context()
        for queue in [Queue(context) for _ in range(40)] * 2:
            verify(queue, ["axpy"])

    def test_a_loop_that_makes_and_releases_contexts_stays_flat(self):
        [case] = cases("symv", "H", 1)
        case.arguments["n"] = 700
        REFERENCES["symv"](case)

        def megabytes_after(count):
            for _ in range(count):
                self.assertEqual(case.run(Queue())[0], "Success")
            return allocated_megabytes()

        # Up to 32 contexts are kept, and fewer on a slow machine.
        call("ClearCache")
        one = megabytes_after(1)
        each = (megabytes_after(3) - one) / 3
        self.assertGreater(each, 1)
        self.assertLess(megabytes_after(150) - one, 40 * each)
