"""Small models for the tests, written as protobuf text."""

import struct

import numpy as np

from paddle_ops import Model

TYPES = {
    "bool": "BOOL",
    "int8": "INT8",
    "uint8": "UINT8",
    "int16": "INT16",
    "int32": "INT32",
    "int64": "INT64",
    "float16": "FP16",
    "bfloat16": "BF16",
    "float32": "FP32",
    "float64": "FP64",
}
WEIGHT = np.array([[1, 2], [3, 4], [5, 6]], np.float32)


def attribute(name, value):
    if name == "sub_block":
        body = f"BLOCK block_idx: {value}"
    elif isinstance(value, bool):
        body = f"BOOLEAN b: {str(value).lower()}"
    elif isinstance(value, int):
        body = f"INT i: {value}"
    elif isinstance(value, float):
        body = f"FLOAT f: {value}"
    elif isinstance(value, str):
        body = f'STRING s: "{value}"'
    else:
        body = f"INTS ints: {value}"
    return f'attrs {{ name: "{name}" type: {body} }}'


def op(kind, inputs, outputs, **attributes):
    """Slots are written as "X=x Y=w"."""
    fields = [f'type: "{kind}"', *(attribute(*pair) for pair in attributes.items())]
    for side, slots in (("inputs", inputs), ("outputs", outputs)):
        for slot, name in (each.split("=") for each in slots.split()):
            fields.append(f'{side} {{ parameter: "{slot}" arguments: "{name}" }}')
    return f"ops {{ {' '.join(fields)} }}"


def tensor(name, dtype="float32", shape=(-1,), persistable=False):
    description = f"lod_tensor {{ tensor {{ data_type: {TYPES[dtype]} dims: {list(shape)} }} }}"
    kept = "persistable: true" if persistable else ""
    return f'vars {{ name: "{name}" {kept} type {{ type: LOD_TENSOR {description} }} }}'


def variable(name, kind):
    return f'vars {{ name: "{name}" type {{ type: {kind} }} }}'


def program(feeds, fetches, *lines, body=()):
    main = [op("feed", "X=feed", f"Out={name}", col=i) for i, name in enumerate(feeds.split())]
    main += lines
    main += [op("fetch", f"X={name}", "Out=fetch", col=i) for i, name in enumerate(fetches.split())]
    text = f"blocks {{ {' '.join(main)} }}"
    return (text + (f" blocks {{ parent_idx: 0 {' '.join(body)} }}" if body else "")).encode()


def record(array):
    """A float32 array with small sizes, as a parameter file stores it."""
    description = b"\x08\x05" + b"".join(bytes([0x10, size]) for size in array.shape)
    return struct.pack("<IQII", 0, 0, 0, len(description)) + description + array.tobytes()


def model(feeds, fetches, *lines, body=(), weight=None):
    parameters = b"" if weight is None else record(weight)
    return Model.from_bytes(program(feeds, fetches, *lines, body=body), parameters)


def linear():
    """y = x @ WEIGHT"""
    return model(
        "x",
        "y",
        tensor("x", shape=(-1, 3)),
        tensor("w", shape=(3, 2), persistable=True),
        tensor("y", shape=(-1, 2)),
        op("matmul_v2", "X=x Y=w", "Out=y"),
        weight=WEIGHT,
    )


def identity(dtype="float32"):
    return model("x", "y", tensor("x", dtype), op("assign", "X=x", "Out=y"))


def difference():
    return model("a b", "y", tensor("a"), tensor("b"), op("elementwise_sub", "X=a Y=b", "Out=y"))


def sequence_sums():
    """Gives the sum of each sequence, and twice x with its LoD."""
    return model(
        "x",
        "sums doubled",
        tensor("x", shape=(-1, 1)),
        op("sequence_pool", "X=x", "Out=sums", pooltype="SUM"),
        op("scale", "X=x", "Out=doubled", scale=2.0),
    )


def gated():
    """Sends x on `started`, waits for a value on `gate`, and only then reads x again to add it."""
    return model(
        "x started gate",
        "y",
        tensor("x"),
        variable("started", "CHANNEL"),
        variable("gate", "CHANNEL"),
        op("channel_send", "Channel=started X=x", ""),
        op("channel_recv", "Channel=gate", "Out=offset"),
        op("elementwise_add", "X=x Y=offset", "Out=y"),
    )


def endless():
    """Sends `forever` on `started`, and then loops for as long as that is true."""
    return model(
        "forever started",
        "forever",
        tensor("forever", "bool"),
        variable("started", "CHANNEL"),
        op("channel_send", "Channel=started X=forever", ""),
        op("while", "Condition=forever", "", sub_block=1),
        body=[op("logical_or", "X=forever Y=forever", "Out=forever")],
    )
