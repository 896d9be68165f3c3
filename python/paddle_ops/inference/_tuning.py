"""The calls of Paddle's `Config` that steer only its own passes, caches and engines."""

from typing import Any


def _accept(self: object, /, *arguments: Any, **keywords: Any) -> None:
    """Is accepted, and changes nothing: this library chooses its own passes and kernels."""


def _is_off(self: object, /) -> bool:
    """Returns False, since that engine never runs here."""
    return False


class PassBuilder:
    """Stands for Paddle's list of passes, none of which runs here."""

    append_analysis_pass = append_pass = delete_pass = insert_pass = _accept
    set_passes = turn_on_debug = _accept

    def all_passes(self) -> list[str]:
        """Returns an empty list."""
        return []

    analysis_passes = all_passes


class Tuning:
    """The part of `Config` that has no bearing on the answer or on the device."""

    # These steer Paddle's passes and its executor.
    delete_pass = enable_custom_passes = set_optimization_level = switch_ir_debug = _accept
    enable_cinn = enable_memory_optim = enable_new_executor = enable_new_ir = _accept
    enable_save_optim_model = set_optim_cache_dir = use_optimized_model = _accept
    disable_glog_info = switch_specify_input_names = switch_use_feed_fetch_ops = _accept

    # These steer oneDNN. A quantised model runs in int8 without being asked.
    disable_mkldnn_fc_passes = disable_onednn_fc_passes = set_bfloat16_op = _accept
    enable_mkldnn_int8 = enable_onednn_int8 = set_mkldnn_op = set_onednn_op = _accept
    set_mkldnn_cache_capacity = set_onednn_cache_capacity = _accept

    # These choose other engines for the same device.
    disable_onnxruntime = enable_onnxruntime = enable_ort_optimization = _accept
    enable_openvino_engine = exp_enable_use_cutlass = exp_sparse_conv_using_buffer = _accept
    exp_disable_mixed_precision_ops = exp_enable_mixed_precision_ops = _accept

    # These steer TensorRT.
    collect_shape_range_info = enable_tuned_tensorrt_dynamic_shape = _accept
    enable_tensorrt_engine = enable_tensorrt_explicit_quantization = _accept
    enable_tensorrt_inspector = enable_tensorrt_memory_optim = enable_tensorrt_varseqlen = _accept
    exp_disable_tensorrt_dynamic_shape_ops = exp_disable_tensorrt_ops = _accept
    exp_disable_tensorrt_subgraph = exp_specify_tensorrt_subgraph_precision = _accept
    mark_trt_engine_outputs = set_tensorrt_optimization_level = _accept
    set_trt_dynamic_shape_info = _accept

    onnxruntime_enabled = openvino_engine_enabled = use_feed_fetch_ops_enabled = _is_off
    shape_range_info_collected = trt_allow_build_at_runtime = tuned_tensorrt_dynamic_shape = _is_off
    tensorrt_dla_enabled = tensorrt_dynamic_shape_enabled = tensorrt_engine_enabled = _is_off
    tensorrt_explicit_quantization_enabled = tensorrt_inspector_enabled = _is_off
    tensorrt_varseqlen_enabled = use_xpu = _is_off

    def glog_info_disabled(self) -> bool:
        """Returns True, since the library never prints."""
        return True

    def pass_builder(self) -> PassBuilder:
        """Returns a list of passes whose edits are accepted, and change nothing."""
        return PassBuilder()
