"""The part of `paddle-ops ocr --ray` and `predict --ray` that runs on Ray Data.

The runner starts it, and keeps the journal and writes the outputs itself. Standard input has the
job and then [path, page] for each page, as lines of JSON. Descriptor 3 gets [path, page, answer]
for each, in the same order, or a string that says why the job has ended.
"""

import json
import os
import signal
import sys
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote_to_bytes

ANSWERS = 3
# A task costs Ray some milliseconds, and a lost worker repeats a whole one.
MOST_PAGES_IN_A_TASK = 8
MOST_TASKS = 50_000
# A page that kills every worker must end the job, and not be tried for ever.
MOST_RETRIES = 3


def to_path(key: str) -> str:
    return os.fsdecode(unquote_to_bytes(key))


class Worker:
    """Each actor loads the models once."""

    def __init__(self, job: dict[str, Any]) -> None:
        from paddle_ops import vision

        files = {name: to_path(key) for name, key in job["files"].items()}
        self.model = getattr(vision, job["task"])(**files, **job["settings"])

    def __call__(self, row: dict[str, str]) -> dict[str, str]:
        from paddle_ops.vision._pages import PageSource

        pages = json.loads(row["pages"])
        documents = {key: self.model._open(to_path(key)) for key in {key for key, _ in pages}}
        answers = self.model._read(PageSource(None, documents[key], i) for key, i in pages)
        lines = []
        for page, answer in zip(pages, answers, strict=True):
            own = {k: v for k, v in answer.record.items() if k not in ("file", "page", "pages")}
            lines.append(json.dumps([*page, own]) + "\n")
        return {"answers": "".join(lines)}


def run(job: dict[str, Any], pages: list[Any]) -> Iterator[str]:
    import ray

    threads = job["settings"]["threads"]
    if job["address"] == "local":
        from paddle_ops import _core

        ray.init("local", num_cpus=max(threads, _core.available_cpus()), include_dashboard=False)
    else:
        ray.init(job["address"])
    uses_gpu = job["settings"]["place"] != "cpu"
    nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
    workers = sum(
        int(min(node.get("CPU", 0) // threads, node.get("GPU", 0) if uses_gpu else len(pages)))
        for node in nodes
    )
    if workers == 0:
        raise RuntimeError(f"no node has {threads} CPUs" + (" and a GPU" if uses_gpu else ""))
    # Several tasks for each worker let all of them finish together.
    size = min(MOST_PAGES_IN_A_TASK * threads, len(pages) // (16 * workers))
    size = max(1, size, len(pages) // MOST_TASKS)
    tasks = [{"pages": json.dumps(pages[i : i + size])} for i in range(0, len(pages), size)]

    context = ray.data.DataContext.get_current()
    context.execution_options.preserve_order = True
    context.enable_progress_bars = False
    answers = ray.data.from_items(tasks, override_num_blocks=len(tasks)).map(
        Worker,
        fn_constructor_args=[job],
        compute=ray.data.ActorPoolStrategy(
            min_size=1, initial_size=min(workers, len(tasks)), max_size=min(workers, len(tasks))
        ),
        num_cpus=threads,
        num_gpus=int(uses_gpu),
        max_task_retries=MOST_RETRIES,
    )
    for row in answers.iter_rows():
        yield row["answers"]


def main() -> None:
    os.set_inheritable(ANSWERS, False)
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    # An orderly exit stops the cluster that `local` has started.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    job, *pages = map(json.loads, sys.stdin.buffer)
    with open(ANSWERS, "w", encoding="ascii", buffering=1) as answers:
        try:
            answers.writelines(run(job, pages))
        except ImportError as error:
            print(json.dumps(f"--ray needs: pip install 'paddle-ops[ray]' ({error})"), file=answers)
        # Ray's errors share no base, and hold a traceback whose last line is the cause.
        except Exception as error:
            cause = str(error).strip().rpartition("\n")[2] or type(error).__name__
            print(json.dumps(f"the job has failed on Ray: {cause}"), file=answers)


if __name__ == "__main__":
    main()
