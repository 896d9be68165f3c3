from concurrent.futures import ThreadPoolExecutor

import numpy as np
import programs
import pytest
from programs import op, variable

import paddle_ops
from paddle_ops import Channel, Predictor


def test_values_stream_through_a_running_program():
    receive = op("channel_recv", "Channel=source", "Out=item Status=open")
    squarer = programs.model(
        "source sink",
        "",
        variable("source", "CHANNEL"),
        variable("sink", "CHANNEL"),
        receive,
        op("while", "Condition=open", "", sub_block=1),
        op("channel_close", "Channel=sink", ""),
        body=[op("square", "X=item", "Out=y"), op("channel_send", "Channel=sink X=y", ""), receive],
    )
    source, sink = Channel(), Channel(capacity=2)

    def produce():
        with source:
            for i in range(50):
                source.send(np.float32([i]))

    with ThreadPoolExecutor(2) as pool:
        run = pool.submit(Predictor(squarer), source, sink)
        pool.submit(produce)
        assert [item.item() for item in sink] == [i * i for i in range(50)]
        assert run.result() == []


def test_a_channel_buffers_copies_and_drains_after_it_is_closed():
    channel, x = Channel(capacity=2), np.zeros(1)
    channel.send(x)
    x[0] = 1
    channel.close()
    assert (channel.capacity, channel.size, channel.closed) == (2, 1, True)
    with pytest.raises(paddle_ops.ChannelClosedError):
        channel.send(x)
    assert channel.receive() == 0
    with pytest.raises(EOFError):
        channel.receive()


@pytest.mark.parametrize(
    ("kind", "value"), [("bool", False), ("int32", -3), ("int64", 2**40), ("float64", 0.1)]
)
def test_scalars_cross(kind, value):
    channel = Channel(kind, 1)
    channel.send(value)
    received = channel.receive()
    assert (type(received), received) == (type(value), value)


def test_a_wait_that_times_out_leaves_the_channel_as_it_was():
    channel = Channel("int64", 1)
    with pytest.raises(TimeoutError):
        channel.receive(timeout=0)
    channel.send(1)
    with pytest.raises(TimeoutError):
        channel.send(2, timeout=0.01)
    channel.close()
    assert list(channel) == [1]


def test_a_program_hands_out_its_own_channel():
    lines = (
        op("channel_create", "", "Out=queue", data_type=7, capacity=1),
        op("channel_send", "Channel=queue X=x", ""),
    )
    (queue,) = Predictor(programs.model("x", "queue", *lines))([4])
    assert queue.receive().tolist() == [4]


def test_a_channel_of_lists_feeds_a_reader():
    lines = variable("reader", "READER"), op("read", "Reader=reader", "Out=y")
    predictor = Predictor(programs.model("reader", "y", *lines))
    with Channel("tensor_array", 1) as queue:
        queue.send([[1, 2]])
    assert predictor(queue)[0].tolist() == [1, 2]
    with pytest.raises(paddle_ops.EndOfDataError):
        predictor(queue)


def test_a_deadlock_is_an_error():
    lines = (
        op("channel_create", "", "Out=queue", data_type=7),
        op("channel_recv", "Channel=queue", "Out=y"),
    )
    with pytest.raises(paddle_ops.DeadlockError, match="channel_recv"):
        Predictor(programs.model("", "y", *lines))()


@pytest.mark.parametrize(
    "mistake",
    [
        lambda: Channel("text"),
        lambda: Channel(capacity=-1),
        lambda: Channel("int32", 1).send(2**40),
        lambda: Channel("int32", 1).send([1, 2]),
        lambda: Channel("channel", 1).send(1),
        lambda: Channel().receive(timeout=float("nan")),
    ],
)
def test_a_mistake_is_an_error(mistake):
    with pytest.raises(paddle_ops.InvalidArgumentError):
        mistake()
