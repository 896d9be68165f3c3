"""Cases for losses and optimisers."""

from typing import Any

from case import case, f, i64, of

# fmt: off
options: Any
for options in ({"ignore_index": 1}, {"use_softmax": False}, {"axis": 0}):
    case("softmax_with_cross_entropy", "Loss Softmax", Logits=f(3, 3, low=0.1),
         Label=i64([2, 1, 0]) if "axis" in options else i64([2], [1], [0]), **options)
case("softmax_with_cross_entropy", "Loss Softmax", Logits=f(2, 3), Label=f(2, 3, low=0),
     soft_label=True)
case("cross_entropy", "Y", X=f(2, 3, low=0.1), Label=i64([2], [0]))
for reduction in ("mean", "sum", "none"):
    case("nll_loss", "Out ~Total_weight", X=f(3, 2), Label=i64(1, 0, 1), Weight=f(2, low=0.1),
         reduction=reduction)
for reduction in ("mean", "batchmean", "sum", "none"):
    case("kldiv_loss", "Loss", X=f(2, 3), Target=f(2, 3), reduction=reduction)
case("bce_loss sigmoid_cross_entropy_with_logits", X=f(2, 2, low=0.1, high=0.9),
     Label=f(2, 2, low=0))
case("sigmoid_cross_entropy_with_logits", X=f(3), Label=of([1, -1, 0]), ignore_index=-1,
     normalize=True)
case("log_loss", "Loss", Predicted=f(3, 1, low=0.1, high=0.9), Labels=f(3, 1, low=0), epsilon=0.01)
case("huber_loss", "Out Residual", X=f(5, 1), Y=f(5, 1), delta=0.5)
case("accuracy", "Accuracy Correct Total", Out=f(3, 2), Indices=i64([0, 1], [2, 1], [0, 2]),
     Label=i64([1], [0], [0]))
case("squared_l2_norm", X=f(2, 3))
case("batch_norm", "Y MeanOut VarianceOut ~SavedMean ~SavedVariance ~ReserveSpace",
     X=f(3, 2, 2, 3), Scale=f(3), Bias=f(3), Mean=f(3), Variance=f(3, low=0.5), momentum=0.75,
     data_layout="NHWC")

step: Any = {"Param": f(2, 3), "Grad": f(2, 3), "LearningRate": of([0.25])}
case("sgd", "ParamOut", **step)
for flag in (False, True):
    case("momentum", "ParamOut VelocityOut", Velocity=f(2, 3), mu=0.75, use_nesterov=flag,
         regularization_method="l2_decay" if flag else "", regularization_coeff=0.5,
         rescale_grad=1.0, **step)
case("adam adamw", "ParamOut Moment1Out Moment2Out Beta1PowOut Beta2PowOut", Moment1=f(2, 3),
     Moment2=f(2, 3, low=0), Beta1Pow=of([0.25]), Beta2Pow=of([0.5]), beta1=0.5, beta2=0.75,
     epsilon=0.125, with_decay=True, coeff=0.5, **step)
