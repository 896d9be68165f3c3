import array
import copy
import gc
import pickle
import threading

import numpy as np
import programs
import pytest
from numpy.testing import assert_array_equal
from programs import WEIGHT, op, tensor

import paddle_ops
from paddle_ops import Channel, LodArray, Predictor

X = np.arange(12, dtype=np.float32).reshape(4, 3)


class OnlyDlpack:
    def __init__(self, array):
        self.__dlpack_device__ = array.__dlpack_device__
        self._array = array

    def __dlpack__(self, **options):
        return self._array.__dlpack__(**options)


def read_only(x):
    x = x.copy()
    x.flags.writeable = False
    return x


FORMS = {
    "float64": lambda x: x.astype(np.float64),
    "uint8": lambda x: x.astype(np.uint8),
    "int64": lambda x: x.astype(np.int64),
    "big-endian": lambda x: x.astype(">f4"),
    "fortran": np.asfortranarray,
    "strided": lambda x: np.repeat(x, 2, axis=1)[:, ::2],
    "reversed": lambda x: x[::-1].copy()[::-1],
    "unaligned": lambda x: np.frombuffer(b"\0" + x.tobytes(), x.dtype, offset=1).reshape(x.shape),
    "read-only": read_only,
    "list": lambda x: x.tolist(),
    "memoryview": memoryview,
    "dlpack": OnlyDlpack,
    "strided dlpack": lambda x: OnlyDlpack(np.asfortranarray(x)),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_an_array_gives_the_same_answer(form):
    (y,) = Predictor(programs.linear())(FORMS[form](X))
    assert y.dtype == np.float32
    assert_array_equal(y, X @ WEIGHT)


@pytest.mark.parametrize("dtype", programs.TYPES)
@pytest.mark.parametrize("shape", [(), (0, 2), (2, 1, 2)])
def test_every_dtype_and_shape_goes_in_and_out(dtype, shape):
    x = np.ones(shape, "float32" if dtype == "bfloat16" else dtype)
    (y,) = Predictor(programs.identity(dtype))(x)
    assert (type(y), y.dtype, y.shape) == (np.ndarray, x.dtype, shape)
    assert_array_equal(y, x)


def test_a_broadcast_array_and_a_plain_buffer_are_inputs():
    predictor = Predictor(programs.identity())
    assert predictor(np.broadcast_to(np.float32(3), (2, 2)))[0].tolist() == [[3, 3], [3, 3]]
    assert predictor(array.array("f", [1, 2]))[0].tolist() == [1, 2]


def test_integers_are_narrowed_only_if_they_fit():
    predictor = Predictor(programs.identity("int32"))
    assert predictor([-(2**31), 7])[0].tolist() == [-(2**31), 7]
    assert predictor([])[0].dtype == np.int32
    with pytest.raises(paddle_ops.InvalidArgumentError, match="'x' has values outside"):
        predictor([2**31])
    with pytest.raises(paddle_ops.ArgumentTypeError, match="'x' takes int32"):
        predictor([1.5])


@pytest.mark.parametrize("value", ["text", {"x": 1}, np.array(["a"]), [None], object()])
def test_what_is_not_numbers_is_refused(value):
    with pytest.raises(paddle_ops.ArgumentTypeError, match="'x' must be an array of numbers"):
        Predictor(programs.identity())(value)


def test_too_many_axes_are_refused():
    with pytest.raises(paddle_ops.Error, match="9"):
        Predictor(programs.identity())(np.ones([1] * 12, np.float32))


@pytest.mark.parametrize("view", [np.asarray, memoryview, OnlyDlpack])
def test_an_input_is_read_where_it_lies(view):
    lines = (
        tensor("x"),
        programs.variable("gate", "CHANNEL"),
        op("channel_recv", "Channel=gate", "Out=first"),
        op("channel_recv", "Channel=gate", "Out=offset"),
        op("elementwise_add", "X=x Y=offset", "Out=y"),
    )
    x, gate = np.zeros(1, np.float32), Channel()

    def change_it_during_the_run():
        gate.send(0)
        x[0] = 5
        gate.send(np.float32([1]))

    thread = threading.Thread(target=change_it_during_the_run)
    thread.start()
    assert Predictor(programs.model("x gate", "y", *lines))(view(x), gate)[0] == 6
    thread.join()


def test_an_output_outlives_later_runs_and_its_predictor():
    predictor = Predictor(programs.linear())
    (first,) = predictor(X)
    row = predictor(X + 1)[0][1]
    predictor(X * 0)
    predictor.release_memory()
    del predictor
    gc.collect()
    assert not first.flags.owndata
    assert_array_equal(first, X @ WEIGHT)
    assert_array_equal(row, (X[1] + 1) @ WEIGHT)
    assert np.shares_memory(np.from_dlpack(first), first)


@pytest.mark.parametrize("optimize", [True, False])
def test_writing_to_an_output_changes_nothing_else(optimize):
    predictor = Predictor(programs.linear(), fetch=["w", "x", "y", "y"], optimize=optimize)
    x = X.copy()
    *written, last = predictor(x)
    for output in written:
        output[...] = -1
    assert_array_equal(x, X)
    assert_array_equal(last, X @ WEIGHT)
    assert_array_equal(predictor(x)[0], WEIGHT)


def test_lod_goes_in_and_out():
    predictor = Predictor(programs.sequence_sums())
    sums, doubled = predictor(LodArray([[1], [2], [3]], [np.array([0, 2, 3])]))
    assert (type(sums), sums.tolist()) == (np.ndarray, [[3], [3]])
    assert doubled.lod == pickle.loads(pickle.dumps(doubled)).lod == [[0, 2, 3]]
    assert doubled[1:].lod == []
    assert (type(doubled + 1), type(doubled.sum())) == (np.ndarray, np.float32)
    doubled *= 2
    assert predictor(copy.deepcopy(doubled))[0].tolist() == [[12], [12]]
    with pytest.raises(paddle_ops.InvalidArgumentError, match="LoD"):
        predictor(LodArray([[1]], [[0, 2]]))
    with pytest.raises(paddle_ops.ArgumentTypeError, match="list of lists"):
        LodArray([[1]], [0, 1])


def test_a_tensor_array_is_a_list():
    lines = programs.variable("x", "LOD_TENSOR_ARRAY"), op("assign", "X=x", "Out=y")
    (y,) = Predictor(programs.model("x", "y", *lines))([[1, 2], [3]])
    assert [each.tolist() for each in y] == [[1, 2], [3]]


def test_complex_arrays_cross_whole_and_are_never_cast_to_reals(linear_folder):
    channel = Channel("tensor", 1)
    values = np.array([1 + 2j, -3j], np.complex64)
    channel.send(values)
    assert_array_equal(channel.receive(), values, strict=True)
    with pytest.raises(paddle_ops.ArgumentTypeError, match="cannot hold complex"):
        Predictor(linear_folder)(X * 1j)
