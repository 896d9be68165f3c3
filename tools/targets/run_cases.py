"""Usage: run_cases.py SHARED RUNNER...

Runs each shared case through the command RUNNER, which may start with an emulator, and compares
the answers. It needs no package.
"""

import array
import ast
import subprocess
import sys
import tempfile
from pathlib import Path

TOLERANCE = 1e-3


def read_floats(path: Path) -> tuple[tuple[int, ...], "array.array[float]"]:
    data = path.read_bytes()
    start = 10 + int.from_bytes(data[8:10], "little")
    header = ast.literal_eval(data[10:start].decode())
    if header["descr"] != "<f4" or header["fortran_order"]:
        sys.exit(f"{path} is no float32 array in C's order")
    return header["shape"], array.array("f", data[start:])


def gives_answer(runner: list[str], model: Path, case: Path) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        command = [*runner, "run", str(model), f"x={case / 'x.npy'}", f"--output_dir={folder}"]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        shape, values = read_floats(Path(folder) / "0.npy")
    expected_shape, expected = read_floats(case / "expected_0.npy")
    return shape == expected_shape and all(
        abs(got - want) <= TOLERANCE * (1 + abs(want))
        for got, want in zip(values, expected, strict=True)
    )


def main() -> None:
    shared, runner = Path(sys.argv[1]), sys.argv[2:]
    cases = sorted(shared.glob("cases/*/*"))
    if not cases:
        sys.exit(f"{shared} has no cases")
    for case in cases:
        if not gives_answer(runner, shared / "models" / case.parent.name, case):
            sys.exit(f"{case}: the answer is wrong")
    print(f"The runner passed {len(cases)} shared cases")


if __name__ == "__main__":
    main()
