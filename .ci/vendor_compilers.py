"""Compiles exported kernels and judges the output. `.ci/vendor_compilers` runs it."""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

# What each matrix family's output must contain.
INSTRUCTIONS: dict[str, str] = {
    "mma": r"\bmma\.sync\.",
    "mma_direct": r"\bmma\.sync\.",
    "wgmma": r"\bwgmma\.mma_async\.",
    "xmx": r"\bdpas\.",
    "wmma": r"\bv_wmma_",
    "mfma": r"\bv_mfma_",
}
CLANG_OPTIONS: list[str] = ["-cl-std=CL1.2", "-O3", "-S", "-o", "-", "-fno-crash-diagnostics"]
# What starts a program from Debian sid.
IN_TREE: list[str] = ["bash", "-c", 'sid_run vendors "$@"', "sid_run"]


@dataclass
class Output:
    assembly: str
    registers: int | None = None
    # Spills and private arrays, anywhere in the kernel.
    scratch_bytes: int = 0


def run(command: list[str | Path], directory: Path, **variables: str) -> str:
    """Runs a program, and returns what it prints."""
    return subprocess.run(
        command,
        cwd=directory,
        env={**os.environ, **variables},
        capture_output=True,
        text=True,
        check=True,
    ).stdout


def figures(name: str, text: str) -> list[int]:
    return [int(found) for found in re.findall(rf"\b(?:{name}): +(\d+)", text)]


def compile_for_intel(tree: Path, source: Path, options: list[str]) -> Output:
    [ocloc] = tree.glob("usr/bin/ocloc-*")
    with tempfile.TemporaryDirectory() as name:
        directory, device = Path(name), source.parent.name
        command: list[str | Path] = [ocloc, "compile", "-file", source, "-device", device]
        command += ["-options", " ".join(options)]
        run([*IN_TREE, *command], directory, IGC_ShaderDumpEnable="1", IGC_DumpToCurrentDir="1")
        assembly = "".join(path.read_text("utf-8") for path in directory.glob("*.asm"))
        # The dumps include attempts that the compiler discarded. The binary describes the last.
        [binary] = directory.glob("*.bin")
        notes = binary.read_bytes().decode("latin-1")
    scratch = re.findall(r"type: +(?:scratch|global)\s+usage: +\w+\s+size: +(\d+)", notes)
    sizes = [*map(int, scratch), sum(figures("spill_size|private_size", notes))]
    return Output(assembly, max(figures("grf_count", notes)), max(sizes))


def compile_for_amd(tree: Path, source: Path, options: list[str]) -> Output:
    llvm = tree / "usr/lib/llvm-21"
    command: list[str | Path] = [llvm / "bin/clang", "-no-canonical-prefixes", *CLANG_OPTIONS]
    command += ["--target=amdgcn-amd-amdhsa", f"-mcpu={source.parent.name}", *options, source]
    command += [f"--rocm-device-lib-path={llvm}/lib/clang/21/amdgcn/bitcode"]
    assembly = run([*IN_TREE, *command], source.parent)
    # Clang also emits each kernel as a function for other kernels to call, which nothing does.
    notes = assembly.split("; Kernel info:")[1].split("; Function info:")[0]
    return Output(assembly, figures("NumVgprs", notes)[0], figures("ScratchSize", notes)[0])


def compile_without_libraries(_: Path, source: Path, options: list[str]) -> Output:
    """Leaves built-in functions as calls, and inline PTX as text that nothing assembles."""
    target = source.parent.name
    # Clang 21 drops the body of a kernel for NVPTX, and crashes on vectors of 16-bit numbers.
    command: list[str | Path] = ["clang-19", *CLANG_OPTIONS, source]
    command += [option for option in options if not option.startswith("-cl-nv-")]
    if target.startswith("sm_"):
        command += ["--target=nvptx64-nvidia-nvcl", f"-march={target}"]
        # NVIDIA's compiler takes plain pointers as generic ones, whatever version it is asked for.
        command += ["-cl-std=CL2.0"]
    else:
        command += ["--target=spir64", "-emit-llvm"]
    return Output(run(command, source.parent))


COMPILERS: dict[str, Callable[[Path, Path, list[str]], Output]] = {
    "dg2": compile_for_intel,
    "pvc": compile_for_intel,
    "gfx906": compile_for_amd,
    "gfx942": compile_for_amd,
    "gfx1100": compile_for_amd,
    "gfx1201": compile_for_amd,
    "sm_80": compile_without_libraries,
    "sm_90": compile_without_libraries,
    # Their compilers are not packaged. Clang shows only that their kernels are OpenCL C 1.2.
    "apple": compile_without_libraries,
    "mali": compile_without_libraries,
    "adreno": compile_without_libraries,
}


def judge(tree: Path, source: Path) -> tuple[bool, str]:
    """Whether a kernel passes, and what to say of it."""
    options = source.with_suffix(".options").read_text("utf-8").split()
    try:
        output = COMPILERS[source.parent.name](tree, source, options)
    except subprocess.CalledProcessError as error:
        return False, f"does not compile:\n{error.stderr}{error.stdout}"
    instruction = INSTRUCTIONS.get(source.name.split(".")[0])
    if instruction and not re.search(instruction, output.assembly):
        return False, f"nothing in the output matches {instruction}"
    if output.scratch_bytes:
        return False, f"{output.scratch_bytes} bytes of scratch beside {output.registers} registers"
    return True, f"{output.registers} registers" if output.registers else "compiles"


def main() -> int:
    tree, root, patterns = Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:]
    names = [str(path.relative_to(root).with_suffix("")) for path in sorted(root.glob("*/*.cl"))]
    names = [name for name in names if any(fnmatch(name, pattern) for pattern in patterns)]
    if not names:
        sys.exit(f"error: no kernel matches {' '.join(patterns)}")
    failures = 0
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        verdicts = pool.map(lambda name: judge(tree, root / f"{name}.cl"), names)
        for name, (passes, remark) in zip(names, verdicts, strict=True):
            print(f"{'ok    ' if passes else 'FAILED'} {name}: {remark}", flush=True)
            failures += not passes
    print(f"{len(names)} kernels, {failures} failed")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
