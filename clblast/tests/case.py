"""One call with random arguments, in buffers that are just long enough."""

import numpy as np
from client import READ_WRITE, SIGNATURES, TYPES, Event

OPTIONS = {
    "layout": ["RowMajor", "ColMajor"],
    "transpose": ["No", "Yes", "Conjugate"],
    "triangle": ["Upper", "Lower"],
    "diagonal": ["NonUnit", "Unit"],
    "side": ["Left", "Right"],
    "mode": ["CrossCorrelation", "Convolution"],
}


class Case:
    """Draws the options, sizes and scalars. A reference then lays out the arrays, and says what to expect."""

    def __init__(self, name, letter, seed, largest=40):
        self.name, self.dtype, self.random = name, TYPES[letter], np.random.default_rng(seed)
        self.is_complex, self.largest = letter in "CZ", largest
        self.arguments, self.contents, self.places, self.expected = {}, {}, {}, {}
        for kind, parameter in SIGNATURES[name]:
            if kind.startswith("CLBlast"):
                self.arguments[parameter] = str(self.random.choice(OPTIONS[parameter.split("_")[-1]]))
            elif parameter in ("m", "n", "k", "height", "width"):
                self.arguments[parameter] = self.between(1, largest)
            elif parameter in ("kl", "ku", "pad_h", "pad_w"):
                self.arguments[parameter] = self.between(0, 4)
            elif parameter == "batch_count":
                self.arguments[parameter] = self.between(1, 9)
            elif kind == "size_t":
                self.arguments[parameter] = self.between(1, 3)
            elif parameter in ("alpha", "beta", "cos", "sin"):
                value = self.numbers(1)[0].item() * (self.between(0, 5) > 0)
                self.arguments[parameter] = value if kind.endswith("2") else value.real
        self.arguments["temp_buffer"] = None

    def __getattr__(self, name):
        return self.arguments[name]

    def between(self, least, most):
        return int(self.random.integers(least, most + 1))

    def numbers(self, count):
        real, imaginary = self.random.uniform(-1, 1, (2, count))
        return (real + 1j * imaginary if self.is_complex else real).astype(self.dtype)

    def place(self, name, places, length=None, dtype=None):
        """The array whose elements lie at `places` from the offset. One at -1 is not stored, and is zero."""
        offset = self.arguments.get(f"{name}_offset", 0)
        places = np.asarray(places)
        self.places[name] = np.where(places < 0, -1, places + offset)
        contents = self.numbers(offset + (length or places.max() + 1))
        self.contents[name] = contents if dtype is None else np.full(contents.shape, 77, dtype)
        return self.value(name)

    def value(self, name):
        places = self.places[name]
        return np.where(places < 0, 0, self.contents[name][places].astype(complex if self.is_complex else float))

    def assign(self, name, values, contents=None):
        is_stored = self.places[name] >= 0
        contents = self.contents[name] if contents is None else contents
        contents[self.places[name][is_stored]] = np.broadcast_to(values, is_stored.shape)[is_stored]
        return self.value(name)

    def expect(self, name, values):
        self.expected[name] = self.contents[name].copy()
        self.assign(name, values, self.expected[name])

    def vector_places(self, name, length):
        return np.arange(length) * self.arguments[f"{name}_inc"]

    def matrix_places(self, name, rows, columns):
        (i, j), by_rows = np.indices((rows, columns)), self.layout == "RowMajor"
        step = self.arguments[f"{name}_ld"] = (columns if by_rows else rows) + self.between(0, 2)
        return i * step + j if by_rows else i + j * step

    def vector(self, name, length):
        return self.place(name, self.vector_places(name, length))

    def matrix(self, name, rows, columns):
        return self.place(name, self.matrix_places(name, rows, columns))

    def dense(self, name, *shape):
        return self.place(name, np.arange(np.prod(shape, dtype=int)).reshape(shape))

    def band(self, rows, columns, below, above):
        i, j = np.indices((rows, columns))
        step = self.arguments["a_ld"] = below + above + 1 + self.between(0, 2)
        by_rows = self.layout == "RowMajor"
        places = i * step + below + j - i if by_rows else j * step + above + i - j
        length = ((rows if by_rows else columns) - 1) * step + below + above + 1
        return self.place("a", np.where((i - j <= below) & (j - i <= above), places, -1), length)

    def half(self, name, order):
        """One triangle, in the storage that the routine's name says."""
        (i, j), is_lower = np.indices((order, order)), self.triangle == "Lower"
        is_stored = i >= j if is_lower else i <= j
        if self.name[2] == "b":
            return self.band(order, order, self.k * is_lower, self.k * (not is_lower))
        if self.name[2] == "p":
            counted = (lambda it: it) if self.layout == "RowMajor" else np.transpose
            places = counted(np.cumsum(counted(is_stored)).reshape(order, order)) - 1
            return self.place("ap", np.where(is_stored, places, -1))
        return self.place(name, np.where(is_stored, self.matrix_places(name, order, order), -1))

    def run(self, queue, flags=READ_WRITE, **changes):
        """The status, and what the buffers then hold."""
        buffers = {name: queue.buffer(contents, flags) for name, contents in self.contents.items()}
        arguments = {f"{name}_buffer": buffer for name, buffer in buffers.items()}
        event = Event()
        status = queue.call(self.name, event, **{**self.arguments, **arguments, **changes})
        assert bool(event.handle) == (status == "Success")
        if event.handle:
            event.wait()
        return status, {name: buffer.read() for name, buffer in buffers.items()}

    def verify(self, queue, flags=READ_WRITE):
        status, buffers = self.run(queue, flags)
        described = f"{self.name} with {self.arguments}"
        assert status == "Success" and self.expected, f"{status} from {described}"
        for name, got in buffers.items():
            expected = self.expected.get(name, self.contents[name])
            # f16 is summed in f32 and rounded once.
            units = 0 if name not in self.expected else 1 if self.dtype == np.float16 else 50
            bound = units * np.finfo(self.dtype).eps * (got.dtype == self.dtype and max(1, abs(expected).max()))
            np.testing.assert_allclose(got, expected, rtol=0, atol=bound, err_msg=f"{name} of {described}")
