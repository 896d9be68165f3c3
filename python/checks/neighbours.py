"""Checks that the wheel shares a process with real Paddle, PyTorch, ONNX Runtime and OpenCV.

Each is imported before it and after it, and each must then compute. The drop-in is installed too,
and must give way to real Paddle.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import environments
from environments import NEW_HOSTS, OLD_PADDLE, PADDLE, SHARED

TORCH = ("torch", "torch", "numpy")
WORK = {
    "paddle_ops": f"""
case = '{SHARED}/cases/ppocr_v2.0_cls/upright_and_flipped/'
model = pickle.loads(pickle.dumps(paddle_ops.Model('{SHARED}/models/ppocr_v2.0_cls')))
x = np.load(case + 'x.npy')
if 'torch' in sys.modules:
    x = sys.modules['torch'].from_numpy(x)
(y,) = paddle_ops.Predictor(model)(x)
assert np.allclose(y, np.load(case + 'expected_0.npy'), 1e-3, 1e-3)""",
    "paddle": f"""
prefix = '{SHARED}/models/ppocr_v2.0_cls/inference'
config = paddle.inference.Config(prefix + '.pdmodel', prefix + '.pdiparams')
config.disable_mkldnn()
peer = paddle.inference.create_predictor(config)
peer.get_input_handle('x').copy_from_cpu(np.ones((1, 3, 48, 192), 'f'))
peer.run()
assert peer.get_output_handle(peer.get_output_names()[0]).shape() == [1, 2]""",
    "torch": "assert (torch.ones(64, 64) @ torch.ones(64, 64)).max() == 64",
    "onnxruntime": """
from onnxruntime.datasets import get_example
session = onnxruntime.InferenceSession(get_example('sigmoid.onnx'))
assert session.run(None, {'x': np.zeros((3, 4, 5), 'f')})[0].max() == 0.5""",
    "cv2": "assert cv2.resize(np.ones((8, 8), 'f'), (64, 64)).sum() == 4096",
}


def passes(order: list[str], environment: tuple[str, ...], sites: list[Path]) -> bool:
    script = ["import pickle, site, sys", *(f"site.addsitedir('{each}')" for each in sites)]
    script += [f"import numpy as np, {name}\n{WORK[name]}" for name in order]
    script += [WORK[name] for name in order]
    done = subprocess.run(
        [environments.python_of(environment), "-c", "\n".join(script)],
        env=environments.offline(sites[-1]),
        capture_output=True,
        text=True,
    )
    outcome = "passed" if done.returncode == 0 else f"failed ({done.returncode})\n{done.stderr}"
    print(f"{', '.join(order)} in {environment[0]}: {outcome}", flush=True)
    return done.returncode == 0


def main() -> int:
    homes = {"paddle": PADDLE, "torch": TORCH, "onnxruntime": NEW_HOSTS, "cv2": NEW_HOSTS}
    with tempfile.TemporaryDirectory() as work:
        ours = environments.install_wheels(Path(work), "paddle-ops", "paddle-ops-dropin")
        results = []
        for name, environment in [("paddle", OLD_PADDLE), *homes.items()]:
            for order in ([name, "paddle_ops"], ["paddle_ops", name]):
                results.append(passes(order, environment, [ours]))
        sites = [*map(environments.packages_of, (PADDLE, TORCH)), ours]
        for order in (list(WORK), list(reversed(WORK))):
            results.append(passes(order, NEW_HOSTS, sites))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
