"""How the package lives with threads, signals, other processes and the interpreter's exit."""

import statistics
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import programs
import pytest

import paddle_ops
from paddle_ops import Channel, Predictor


def test_calls_on_one_predictor_overlap_and_each_has_its_own_answer():
    predictor, started = Predictor(programs.gated()), Channel()
    gates = [Channel() for _ in range(8)]
    with ThreadPoolExecutor(8) as pool:
        runs = [pool.submit(predictor, [i], started, gate) for i, gate in enumerate(gates)]
        # No run can end until all have begun.
        assert sorted(started.receive().item() for _ in gates) == list(range(8))
        predictor.release_memory()
        for gate in gates:
            gate.send(np.float32([100]))
        assert [run.result()[0].item() for run in runs] == list(range(100, 108))


def test_many_threads_with_many_sizes_get_their_own_answers():
    predictor = Predictor(programs.linear(), threads=2)

    def is_right(i):
        x = np.full((1 + i % 300, 3), i, np.float32)
        return np.array_equal(predictor(x)[0], x @ programs.WEIGHT)

    with ThreadPoolExecutor(6) as pool:
        assert all(pool.map(is_right, range(3000)))


def test_cancel_ends_a_run_whose_profiler_cannot_be_read_meanwhile():
    predictor, started, profiler = Predictor(programs.gated()), Channel(), paddle_ops.Profiler()
    inputs = {"x": [1], "started": started, "gate": Channel()}
    with ThreadPoolExecutor(1) as pool:
        run = pool.submit(predictor.run, inputs, profiler=profiler)
        started.receive()
        try:
            with pytest.raises(paddle_ops.UnavailableError, match="still writing"):
                profiler.summary()
        finally:
            predictor.cancel()
        assert isinstance(run.exception(), paddle_ops.CancelledError)
    assert "channel_send" in str(profiler)


INTERRUPTER = """
    import os, signal, threading
    signal.signal(signal.SIGINT, signal.default_int_handler)
    started = paddle_ops.Channel(capacity=1)

    def interrupt_once_started(then=lambda: None):
        def interrupt():
            started.receive()
            os.kill(os.getpid(), signal.SIGINT)
            then()
        threading.Thread(target=interrupt).start()
"""


def test_ctrl_c_ends_a_run_also_after_a_fork(run_python):
    script = """
    predictor = paddle_ops.Predictor(programs.endless())

    def check():
        interrupt_once_started()
        try:
            predictor([True], started)
        except KeyboardInterrupt:
            print(predictor([False], paddle_ops.Channel(capacity=1))[0], flush=True)

    check()
    check()
    if os.fork() == 0:
        check()
        os._exit(0)
    os.wait()
    """
    assert run_python(INTERRUPTER + script).split() == ["[False]"] * 3


def test_ctrl_c_ends_a_wait_on_a_channel(run_python):
    script = """
    try:
        threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
        started.receive()
    except KeyboardInterrupt:
        print("interrupted")
    """
    assert run_python(INTERRUPTER + script) == "interrupted"


def test_a_handler_of_the_programs_own_lets_the_run_finish(run_python):
    script = """
    signal.signal(signal.SIGINT, lambda *_: print("handled"))
    gate = paddle_ops.Channel()
    interrupt_once_started(then=lambda: gate.send(np.float32([2])))
    print(paddle_ops.Predictor(programs.gated())([1], started, gate)[0])
    """
    assert run_python(INTERRUPTER + script).split() == ["handled", "[3.]"]


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_a_predictor_is_sent_to_other_processes(run_python, linear_folder, method):
    script = f"""
    import multiprocessing, os
    if __name__ == "__main__":
        predictor = paddle_ops.Predictor("linear", threads=2)
        predictor([[1, 1, 1]])
        os.chdir("/")
        with multiprocessing.get_context("{method}").Pool(2) as pool:
            print([y.tolist() for (y,) in pool.map(predictor, [[[1, 0, 0]], [[0, 0, 1]]])])
    """
    assert run_python(script) == "[[[1.0, 2.0]], [[5.0, 6.0]]]"


def test_a_child_uses_a_predictor_that_other_threads_were_running(run_python):
    script = """
    import os, threading
    predictor = paddle_ops.Predictor(programs.linear(), threads=2)
    x = np.ones((20000, 3), np.float32)
    done = threading.Event()

    def run():
        while not done.is_set():
            predictor(x)

    for _ in range(2):
        threading.Thread(target=run).start()
    codes = set()
    for _ in range(20):
        if os.fork() == 0:
            os._exit(int((predictor(x)[0] != [9, 12]).any()))
        codes.add(os.wait()[1])
    done.set()
    print(codes)
    """
    assert run_python(script) == "{0}"


def test_the_interpreter_exits_while_daemon_threads_run(run_python):
    script = """
    import threading, time
    predictor = paddle_ops.Predictor(programs.linear())
    ready = threading.Barrier(4)

    def repeat(call):
        ready.wait()
        while True:
            call()

    class SlowExit:
        def __del__(self, sleep=time.sleep):
            sleep(0.1)

    x = np.ones((100, 3), np.float32)
    for call in (lambda: predictor(x), lambda: predictor(x), paddle_ops.Channel().receive):
        threading.Thread(target=repeat, args=(call,), daemon=True).start()
    np.slow_exit = SlowExit()
    ready.wait()
    print("leaving")
    """
    assert run_python(script) == "leaving"


def test_100000_calls_with_errors_leave_memory_and_reference_counts_flat():
    predictor, sequences = Predictor(programs.linear()), Predictor(programs.sequence_sums())
    x, wrong = np.ones((64, 3), np.float32), np.ones((64, 4), np.float32)
    wide, lod = x.astype(np.float64), paddle_ops.LodArray(x[:, :1], [[0, 64]])
    calls = [
        lambda: predictor(x),
        lambda: predictor.run({"x": wide}),
        lambda: sequences(lod),
        lambda: predictor(wrong),
        lambda: predictor("text"),
    ]

    def call(count):
        errors = 0
        for i in range(count):
            try:
                calls[i % len(calls)]()
            except paddle_ops.Error:
                errors += 1
        return errors

    def measure():
        watched = x, wrong, wide, lod, predictor, paddle_ops.InvalidArgumentError, x.dtype
        return [sys.getrefcount(each) for each in watched], sys.getallocatedblocks()

    def resident_pages():
        with open("/proc/self/statm") as statm:
            return int(statm.read().split()[1])

    call(5000)
    before = measure()
    growth = []
    for _ in range(5):
        pages = resident_pages()
        assert call(20_000) == 8000
        growth.append(resident_pages() - pages)
    counts, blocks = measure()
    assert counts == before[0]
    assert blocks - before[1] < 500
    # A leak grows in every round, whereas the kernel may fill in a huge page in any one.
    assert statistics.median(growth) < 8
