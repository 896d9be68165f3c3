"""The API of `paddle.inference`, for hosts that were written for Paddle.

from paddle_ops import inference  # In place of: from paddle import inference
"""

from paddle_ops.inference._config import Config
from paddle_ops.inference._enums import (
    DataType,
    PlaceType,
    PrecisionType,
    get_num_bytes_of_data_type,
)
from paddle_ops.inference._predictor import Predictor, PredictorPool, create_predictor
from paddle_ops.inference._tensor import Tensor
from paddle_ops.inference._versions import (
    get_trt_compile_version,
    get_trt_runtime_version,
    get_version,
)

__all__ = [
    "Config",
    "DataType",
    "PlaceType",
    "PrecisionType",
    "Predictor",
    "PredictorPool",
    "Tensor",
    "create_predictor",
    "get_num_bytes_of_data_type",
    "get_trt_compile_version",
    "get_trt_runtime_version",
    "get_version",
]
