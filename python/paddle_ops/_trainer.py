"""Fine-tuning."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING

from paddle_ops import _arguments, _core, _options
from paddle_ops._arguments import PathLike
from paddle_ops._model import Model, as_model
from paddle_ops._options import Options
from paddle_ops._ports import Port, to_ports
from paddle_ops._profiler import Profiler, handle_of

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Trainer:
    """Trains the weights of an inference model. Calls from several threads take turns.

    Args:
        model: As for `Predictor`.
        params: As for `Predictor`.
        loss: "cross_entropy", "soft_cross_entropy", "binary_cross_entropy", "mse", "l1" or "ctc".
            The last takes an output of [batch, steps, classes] whose class 0 is the blank, and
            labels of [batch, longest] that are padded with -1 or 0.
        output: The variable that the loss compares with the labels; by default the first output.
        wrt: Shell patterns for the weights to train; by default all that are not frozen.
        optimizer: "sgd", "momentum", "adam" or "adamw".
        learning_rate: Its first value.
        momentum: For the optimiser of that name.
        weight_decay: AdamW's own decay, and otherwise the factor of an L2 penalty.
        clip_norm: If positive, the gradients are scaled together to at most this L2 norm.
        train_mode: Turns on dropout, and the batch's statistics in each batch norm that is trained.
        **options: See `Options`.

    Attributes:
        inputs: The model's inputs, and then the labels.
    """

    inputs: tuple[Port, ...]

    def __init__(
        self,
        model: PathLike | Model,
        params: PathLike | None = None,
        *,
        loss: str = "cross_entropy",
        output: str | None = None,
        wrt: str | Sequence[str] = (),
        optimizer: str = "adam",
        learning_rate: float = 1e-3,
        momentum: float = 0.9,
        weight_decay: float = 0.0,
        clip_norm: float = 0.0,
        train_mode: bool = False,
        **options: Unpack[Options],
    ) -> None:
        training = _core.TrainOptions()
        training.loss = _arguments.text("loss", loss)
        training.output = "" if output is None else _arguments.text("output", output)
        training.parameters = _arguments.names("wrt", wrt)
        training.optimizer = _arguments.text("optimizer", optimizer)
        training.learning_rate = _arguments.real("learning_rate", learning_rate)
        training.momentum = _arguments.real("momentum", momentum)
        training.weight_decay = _arguments.real("weight_decay", weight_decay)
        training.clip_norm = _arguments.real("clip_norm", clip_norm)
        training.train_mode = _arguments.flag("train_mode", train_mode)
        training.seed = _arguments.integer("seed", options.get("seed") or 0)
        core_options = _options.to_core(_options.check(options))
        self._handle = _core.make_trainer(as_model(model, params)._handle, training, core_options)
        self._learning_rate = training.learning_rate
        self._turn = threading.Lock()
        self.inputs = to_ports(self._handle.inputs())

    @property
    def steps(self) -> int:
        """How many have been taken, those of a checkpoint included."""
        with self._turn:
            return self._handle.steps()

    @property
    def learning_rate(self) -> float:
        """It may be set between steps."""
        return self._learning_rate

    @learning_rate.setter
    def learning_rate(self, rate: float) -> None:
        rate = _arguments.real("learning_rate", rate)
        with self._turn:
            self._handle.set_learning_rate(rate)
            self._learning_rate = rate

    def step(self, *batch: object, profiler: Profiler | None = None) -> float:
        """Takes an array for each of `inputs`, and returns the mean loss before the update.

        If the loss or a gradient is not finite, it raises and no weight changes. Ctrl-C takes
        effect when the step has ended, so that the weights are never half updated.
        """
        with self._turn:
            return self._handle.step(batch, None if profiler is None else handle_of(profiler))

    def save_checkpoint(self, path: PathLike) -> None:
        """Writes the weights and the optimiser's state. The file appears whole or not at all."""
        with self._turn:
            self._handle.save_checkpoint(_arguments.path("path", path))

    def resume(self, path: PathLike) -> None:
        """Goes on from a checkpoint of the same model and settings, if the file exists."""
        with self._turn:
            self._handle.resume(_arguments.path("path", path))

    def export(self) -> Model:
        """Returns an inference model with the weights so far, to run or to save."""
        with self._turn:
            return Model._of(self._handle.export())
