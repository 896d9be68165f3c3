"""Usage: to_onnx.py FOLDER SUFFIX. Converts prepared models with the installed Paddle2ONNX."""

import json
import subprocess
import sys
from pathlib import Path


def main() -> None:
    for file in Path(sys.argv[1]).glob("*/row.json"):
        row = json.loads(file.read_bytes())
        program, log = Path(row["program"]), file.with_name("paddle2onnx.log")
        if program.suffix != sys.argv[2] or log.exists():
            continue
        command = [
            str(Path(sys.executable).with_name("paddle2onnx")),
            "--opset_version=17",
            f"--model_dir={program.parent}",
            f"--model_filename={program.name}",
            f"--params_filename={Path(row['parameters']).name}",
            f"--save_file={file.with_name('model.onnx')}",
        ]
        # A model that it refuses gets no figure for ONNX Runtime.
        done = subprocess.run(command, capture_output=True, check=False)
        log.write_bytes(done.stdout + done.stderr)


if __name__ == "__main__":
    main()
