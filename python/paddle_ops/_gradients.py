"""Gradients of a model."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from paddle_ops import _arguments, _options
from paddle_ops._arguments import PathLike
from paddle_ops._errors import InvalidArgumentError
from paddle_ops._model import Model, as_model
from paddle_ops._options import Options
from paddle_ops._predictor import Predictor

if TYPE_CHECKING:
    from typing_extensions import Unpack


def grad(
    model: PathLike | Model,
    params: PathLike | None = None,
    *,
    wrt: str | Sequence[str],
    loss: str | None = None,
    **options: Unpack[Options],
) -> Predictor:
    """Returns a predictor with the model's inputs, whose outputs are gradients.

    Args:
        model: As for `Predictor`.
        params: As for `Predictor`.
        wrt: The inputs, weights or other variables to differentiate by, in the outputs' order.
        loss: The variable whose elements are summed; by default the first output.
        **options: See `Options`. The variables of `fetch` follow the gradients.
    """
    checked = _options.check(options)
    names = _arguments.names("wrt", wrt)
    if not names:
        raise InvalidArgumentError("wrt names no variable")
    forward = as_model(model, params)
    if loss is None:
        if not forward.outputs:
            raise InvalidArgumentError("the model has no output; name the loss")
        loss = forward.outputs[0].name
    backward, gradients = forward._handle.with_backward(_arguments.text("loss", loss), names)
    checked["fetch"] = gradients + checked.get("fetch", [])
    return Predictor(Model._of(backward), **checked)
