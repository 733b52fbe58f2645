"""Writes the .npy files beside this script with NumPy: `python3 write.py`."""

from pathlib import Path

import numpy as np

HERE: Path = Path(__file__).parent


def save(name: str, array: np.ndarray, version: int = 1) -> None:
    with open(HERE / f"{name}.npy", "wb") as file:
        np.lib.format.write_array(file, np.asanyarray(array), version=(version, 0))


def main() -> None:
    a = np.arange(1, 7).reshape(2, 3)
    b = np.arange(-5, 7).reshape(3, 4)
    for code in ["f2", "f4", "f8", "c8", "c16"]:
        left, right = (a + 1j * a[::-1], b - 2j) if code[0] == "c" else (a, b)
        save(f"a_{code}", left.astype(code))
        # Every difference from the usual form at once.
        save(f"b_{code}", np.asfortranarray(right.astype(f">{code}")), 3 if code[0] == "c" else 2)
        save(f"ab_{code}", (left @ right).astype(code))
    vector = np.array([2, -1, 3])
    batch = np.asfortranarray(np.arange(24).reshape(4, 2, 3))
    others: dict[str, np.ndarray] = {
        "x": vector,
        "ax": a @ vector,
        "xb": vector @ b,
        "xx": vector @ vector,
        "batch": batch,
        "batch_b": batch @ b,
        "batch_x": batch @ vector,
    }
    for name, array in others.items():
        save(name, array.astype("f4"))


if __name__ == "__main__":
    main()
