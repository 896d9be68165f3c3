"""PaddleTS's networks, for 96 steps of 7 series. Those that forecast give 24 more steps."""

import collections.abc
from typing import Any

from network import Arrays, Network, noise
from toolkits import load

TOOLKIT = "PaddleTS"
# PaddleTS was written for Python 3.7.
vars(collections)["Iterable"] = collections.abc.Iterable
load("paddlets", skip=0)
PAST, FUTURE, SERIES = 96, 24, 7


def first_output(net: Any, inputs: Arrays) -> Any:
    outputs = net(inputs)
    return outputs[0] if isinstance(outputs, tuple) else outputs


def network(module: str, name: str, key: str, *arguments: Any) -> Network:
    path = f"paddlets.models.{module}"
    return Network(
        lambda: getattr(load(path, skip=4), name)(*arguments),
        [{key: noise(batch, PAST, SERIES)} for batch in (8, 1)],
        first_output,
    )


def forecaster(module: str, name: str, *arguments: Any) -> Network:
    return network(f"forecasting.dl.{module}", name, "past_target", PAST, FUTURE, *arguments)


NETWORKS = {
    "LSTNet": forecaster("lstnet", "_LSTNetModule", SERIES, 4, 32, 3, "GRU", 32, "GRU", 8, 0.0),
    "TCN": forecaster("tcn", "_TCNModule", SERIES, [32, 32, 32], 3, 0.0),
    "N-BEATS": forecaster(
        "nbeats", "_NBEATSModule", SERIES, 0, 0, True, 2, [3, 3], 4, [128, 128], 128, 4
    ),
    "N-HiTS": forecaster(
        "nhits",
        "_NHiTSModule",
        SERIES,
        0,
        0,
        3,
        1,
        2,
        [256] * 3,
        None,
        None,
        False,
        0.0,
        "ReLU",
        True,
    ),
    "TS-Transformer": forecaster(
        "transformer", "_TransformerModule", SERIES, SERIES, 64, 4, 2, 2, 128, "relu", 0.0
    ),
    "SCINet": forecaster("scinet", "_StackedSCINetModule", SERIES),
    "InceptionTime": network("classify.dl.inception_time", "_InceptionTime", "features", SERIES, 5),
}
