"""An application with its own OpenCL objects, which calls the library as its C header says."""

import ctypes
import os
import re
from ctypes import byref, c_int, c_size_t, c_uint, c_uint64, c_void_p
from pathlib import Path

import numpy as np

PREFIX = Path(os.environ["TEST_PREFIX"])
LIBRARY = PREFIX / "lib/libkilnblas_clblast.so"
HEADER = (PREFIX / "include/clblast_c.h").read_text()
CODES = {name: int(value) for name, value in re.findall(r"CLBlast(\w+) = (-?\d+)", HEADER)}
SIGNATURES = {
    name: [parameter.strip().rsplit(" ", 1) for parameter in parameters.split(",") if parameter != "void"]
    for name, parameters in re.findall(r"CLBlastStatusCode CLBlast(\w+)\((.*)\);", HEADER)
}
TYPES = {"S": np.float32, "D": np.float64, "C": np.complex64, "Z": np.complex128, "H": np.float16}
READ_WRITE, WRITE_ONLY, READ_ONLY, COPY_HOST_PTR = 1, 2, 4, 32
OUT_OF_ORDER, PROFILING = 1, 2

cl = ctypes.CDLL(os.environ.get("OPENCL_DYLIB_PATH", "libOpenCL.so.1"))
library = ctypes.CDLL(str(LIBRARY))


class Float2(ctypes.Structure):
    _fields_ = [("re", ctypes.c_float), ("im", ctypes.c_float)]


class Double2(ctypes.Structure):
    _fields_ = [("re", ctypes.c_double), ("im", ctypes.c_double)]


SCALARS = {
    "size_t": c_size_t,
    "float": ctypes.c_float,
    "double": ctypes.c_double,
    "cl_half": lambda value: ctypes.c_uint16(int(np.float16(value).view(np.uint16))),
    "cl_float2": lambda value: Float2(value.real, value.imag),
    "cl_double2": lambda value: Double2(value.real, value.imag),
}
LISTS = {"size_t": np.uint64, **dict(zip(["float", "double", "cl_float2", "cl_double2", "cl_half"], TYPES.values()))}


def check(status):
    assert status == 0, f"OpenCL gave {status}"


def create(function, *arguments):
    status, function.restype = c_int(), c_void_p
    handle = function(*arguments, byref(status))
    check(status.value)
    return c_void_p(handle)


def handles(query):
    found, count = (c_void_p * 16)(), c_uint()
    query(16, found, byref(count))
    return [c_void_p(handle) for handle in found[: count.value]]


def device_info(device, name):
    answer = ctypes.create_string_buffer(1 << 14)
    check(cl.clGetDeviceInfo(device, name, c_size_t(len(answer)), answer, None))
    return answer


def find_device():
    """The first GPU if KILNBLAS_DEVICE asks for one, and otherwise the first device."""
    kind = c_uint64(4 if os.environ.get("KILNBLAS_DEVICE") == "gpu" else 0xFFFFFFFF)
    platforms = handles(cl.clGetPlatformIDs)
    return [it for one in platforms for it in handles(lambda *rest: cl.clGetDeviceIDs(one, kind, *rest))][0]


DEVICE = find_device()
LETTERS = "SDCZH" if b"cl_khr_fp64" in device_info(DEVICE, 0x1030).value else "SCH"


def name_of(routine, letter):
    """The C name of a routine for a type, if it has that type."""
    names = [letter + routine, f"i{letter}{routine}", {"C": "Sc", "Z": "Dz"}.get(letter, "-") + routine]
    return next((name for name in names if name in SIGNATURES), None)


def call(name, **arguments):
    """The name of the status. Options are named as in the header, without their kind."""

    def converted(kind, value):
        if kind in SCALARS:
            return SCALARS[kind](value)
        if isinstance(value, str):
            return c_int(CODES[kind.removeprefix("CLBlast") + value])
        if isinstance(value, (list, np.ndarray)):
            return np.array(value, LISTS[kind.removeprefix("const ")[:-1]]).ctypes
        return value.handle if isinstance(value, Buffer) else value

    status = library["CLBlast" + name](*(converted(kind, arguments[it]) for kind, it in SIGNATURES[name]))
    return next(name for name, code in CODES.items() if code == status)


class Context:
    def __init__(self):
        self.handle = create(cl.clCreateContext, None, 1, byref(DEVICE), None, None)

    def __del__(self, release=cl.clReleaseContext):
        release(self.handle)


class Queue:
    def __init__(self, context=None, properties=0):
        self.context = context or Context()
        self.handle = create(cl.clCreateCommandQueue, self.context.handle, DEVICE, c_uint64(properties))

    def __del__(self, release=cl.clReleaseCommandQueue):
        release(self.handle)

    def call(self, name, event=None, **arguments):
        return call(name, **{"queue": byref(self.handle), "event": event and byref(event.handle), **arguments})

    def buffer(self, values, flags=READ_WRITE):
        return Buffer(self, np.ascontiguousarray(values), flags)

    def hold(self):
        """Holds back what is queued from now on, until the function that this returns is called."""
        gate = create(cl.clCreateUserEvent, self.context.handle)
        check(cl.clEnqueueBarrierWithWaitList(self.handle, 1, byref(gate), None))
        return lambda: check(cl.clSetUserEventStatus(gate, 0) or cl.clReleaseEvent(gate))


class Buffer:
    def __init__(self, queue, values, flags):
        self.queue, self.first = queue, values
        flags, size = c_uint64(flags | COPY_HOST_PTR), c_size_t(values.nbytes)
        self.handle = create(cl.clCreateBuffer, queue.context.handle, flags, size, values.ctypes)

    def __del__(self, release=cl.clReleaseMemObject):
        release(self.handle)

    def read(self, queue=None):
        values = np.empty_like(self.first)
        place = c_size_t(0), c_size_t(values.nbytes), values.ctypes
        check(cl.clEnqueueReadBuffer((queue or self.queue).handle, self.handle, 1, *place, 0, None, None))
        return values


class Event:
    def __init__(self):
        self.handle = c_void_p()

    def __del__(self, release=cl.clReleaseEvent):
        if self.handle:
            release(self.handle)

    def wait(self):
        check(cl.clWaitForEvents(1, byref(self.handle)))

    def is_complete(self):
        status = c_int()
        check(cl.clGetEventInfo(self.handle, 0x11D3, c_size_t(4), byref(status), None))
        return status.value == 0
