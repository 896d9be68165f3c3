// Every attribute that Paddle declares is read, refused, or known to have no
// effect on the result, and every slot that it requires has its name here.

#include <algorithm>
#include <map>
#include <string>
#include <string_view>

#include "paddle_ops/framework/io/paddle_signatures.h"
#include "paddle_ops/framework/op.h"
#include "paddle_ops/framework/op/onednn_extras.h"
#include "paddle_ops/framework/op/op_info.h"
#include "tests/operators/fixtures.h"

namespace paddle_ops {
namespace {

// Each row is `attributes : types`. A row without types holds for all.
// NOLINTBEGIN(bugprone-suspicious-missing-comma): long rows take several lines.
constexpr const char* kWithoutEffect[] = {
    // These choose a device, a library, an algorithm or where memory goes.
    "use_cudnn use_mkldnn use_onednn use_addto exhaustive_search force_cpu",
    "workspace_size_MB place place_type dst_place_type use_calc_stream",
    "use_model_parallel im2col_step min_row_size_to_use_multithread",
    "numeric_stable_mode skip_eager_deletion_vars grad_inplace",
    "is_test : conv2d conv2d_transpose conv3d depthwise_conv2d "
    "depthwise_conv2d_transpose gru layer_norm lookup_table lstm pool2d prelu "
    "sequence_pool softmax while fake_channel_wise_quantize_abs_max "
    "quantize_linear dequantize_linear moving_average_abs_max_scale",
    // These apply to the int8 and bfloat16 tensors of oneDNN's `quantize`, or
    // to float16 weights, and both are refused.
    "mkldnn_data_type onednn_data_type use_quantizer force_fp32_output",
    "Scale_in Scale_in_eltwise Scale_weights Scale_x Scale_y Scale_out",
    "scale_x scale_y scale_out : mul",
    "multi_precision",
    // These qualify an attribute or an input that is refused.
    "fuse_alpha fuse_beta diag_step diag_val out_stride paddingTrainable",
    // These serve a training mode, which is another type or is refused.
    "moving_rate window_size summary_decay_rate sync_stats",
    "is_test : norm lrn",
    "norm_by_times : warpctc",
    "momentum : batch_norm sync_batch_norm",
    "fix_seed seed : dropout rnn",
    // These serve parameter servers, and the storage of a gradient.
    "entry entry_config epmap height_sections is_distributed remote_prefetch "
    "slot table_class table_names trainer_id sparse : lookup_table "
    "lookup_table_v2",
    // These repeat what the tensors or the connected slots say.
    "in_dtype infer_flags return_counts return_index return_inverse",
    "dtype : set_value",
    "input_size : rnn",
    "num : unstack",
    "output_size : repeat_interleave",
    "shape : load",
    "infer_out : read",
    "device_count device_index dtypes lod_levels need_check_feed ranks "
    "shape_concat use_data_config : create_py_reader",
    // Paddle's kernels do not read these, or allow one value.
    "x_data_format y_data_format contextStride",
    "data_format : sequence_softmax softmax transpose transpose2",
    "data_layout epsilon : data_norm",
    "epsilon : p_norm",
    "exclusive : lp_pool2d",
    "out_dtype : frobenius_norm",
    "drop_last : read",
    "is_test : eigvalsh",
    "use_seq Scale_data Shift_data : gru lstm",
    "epmap height_sections is_sparse table_names trainer_id : "
    "hierarchical_sigmoid",
    "fastemit_lambda : warprnnt",
    // Our order is always sorted, which either value allows.
    "sorted : top_k_v2",
    // We always give the mask.
    "return_mask : fractional_max_pool2d fractional_max_pool3d",
    // These qualify a quant_scale, which is refused.
    "quant_max_bound quant_min_bound quant_round_type",
    // Their expansions read these.
    "activation_type in_num_col_dims padding_weights : fc",
    "matmul_alpha scale_in_eltwise : fused_matmul",
    "output_data_type : fused_transpose",
    "scalar : fusion_squared_mat_sub",
    // The loader reads this one, and the others only shape printed text.
    "col : feed fetch",
    "first_n is_forward message print_phase print_tensor_layout "
    "print_tensor_lod print_tensor_name print_tensor_shape print_tensor_type "
    "summarize : print assert",
};
// NOLINTEND(bugprone-suspicious-missing-comma)

bool HasWord(const std::string& text, const std::string& word) {
  return (" " + text + " ").find(" " + word + " ") != std::string::npos;
}

bool IsWithoutEffect(const std::string& type, const std::string& name) {
  return std::any_of(std::begin(kWithoutEffect), std::end(kWithoutEffect),
                     [&](const std::string& row) {
                       const size_t colon = row.find(':');
                       return HasWord(row.substr(0, colon), name) &&
                              (colon == std::string::npos ||
                               HasWord(row.substr(colon + 1), type));
                     });
}

bool IsDescribed(const OpInfo& info, const std::string& name) {
  const auto op = info.clone(info.prototype.get());
  Schema schema;
  info.describe(op.get(), schema);
  const auto is_named = [&](const auto& field) { return field.name == name; };
  return std::ranges::any_of(schema.attrs(),
                             [&](const Schema::AttrField& attr) {
                               return is_named(attr) || attr.alias == name;
                             }) ||
         std::ranges::any_of(schema.neutral_attrs(), is_named) ||
         std::ranges::any_of(schema.blocks(), is_named);
}

bool IsRefusedExtra(const std::string& type, const std::string& name) {
  return Throws(
      [&] {
        const OpDesc op{type, {}, {}, {{name, 7}, {"use_onednn", true}}};
        RejectOneDnnExtras(op);
        OpRegistry::Global().Expand(op);
      },
      {name}, ErrorCode::kUnsupported);
}

// A fused operator hands its attributes to one of its plain ones.
bool IsRead(const std::string& type, const std::string& name) {
  const OpRegistry& registry = OpRegistry::Global();
  return std::ranges::any_of(
      registry.Expand(OpDesc{type}), [&](const OpDesc& plain) {
        return IsDescribed(*registry.Find(plain.type), name) ||
               IsWithoutEffect(plain.type, name);
      });
}

TEST(Declarations, NoAttributeThatChangesAResultIsDropped) {
  int checked = 0;
  for (const char* release : {"2.6.2", "3.3.1"}) {
    for (const nlohmann::json& record :
         ReadFixtures(StrCat("declarations_", release, ".jsonl"))) {
      std::string type = record.value("type", "");
      std::map<std::string, std::string> renamed;
      if (std::string name = record.value("pir", ""); !name.empty()) {
        if (name.ends_with('_')) name.pop_back();
        const PirForm* form = OpRegistry::Global().FindPirForm(name);
        if (form == nullptr) continue;
        type = form->type;
        renamed = {form->renamed.begin(), form->renamed.end()};
      }
      if (OpRegistry::Global().Find(type) == nullptr) continue;
      for (std::string name : record["attrs"]) {
        if (renamed.contains(name)) name = renamed[name];
        EXPECT_TRUE(IsRead(type, name) || IsRefusedExtra(type, name) ||
                    IsWithoutEffect(type, name))
            << release << ": " << type << " drops " << name;
        ++checked;
      }
    }
  }
  EXPECT_GT(checked, 2000);
}

template <class Slots>
bool HasSlot(const Slots& slots, std::string_view name) {
  return std::ranges::any_of(slots, [&](const auto& slot) {
    return slot.name == name || slot.alias == name;
  });
}

bool HasInput(const Schema& schema, std::string_view name) {
  return HasSlot(schema.inputs(), name) ||
         std::ranges::any_of(
             schema.attrs(), [&](const Schema::AttrField& attr) {
               return std::ranges::count(attr.tensor_slots, name) > 0;
             });
}

// An operator that was first met in PIR may have other names for its slots in a
// protobuf program.
TEST(Declarations, SlotsHaveTheNamesThatPaddleGivesThem) {
  const OpRegistry& registry = OpRegistry::Global();
  int checked = 0;
  for (const std::string_view release : kPaddleReleases) {
    for (const nlohmann::json& record :
         ReadFixtures(StrCat("declarations_", release, ".jsonl"))) {
      const std::string type = record.value("type", "");
      const OpInfo* info = registry.Find(type);
      const auto paddle = FindPaddleSignature(type, release);
      // A fused operator has no slots but those of its expansion.
      if (info == nullptr || info->expansion != nullptr || !paddle) continue;
      const auto op = info->clone(info->prototype.get());
      Schema schema;
      info->describe(op.get(), schema);
      for (const PaddleSignature::Slot& slot : paddle->inputs) {
        EXPECT_TRUE(slot.optional || HasInput(schema, slot.name))
            << release << ": " << type << " lacks the input " << slot.name;
      }
      for (const Schema::OutputSlot& slot : schema.outputs()) {
        EXPECT_TRUE(slot.optional || paddle->FindOutput(slot.name) != nullptr ||
                    paddle->FindOutput(slot.alias) != nullptr)
            << release << ": " << type << " needs the output " << slot.name;
      }
      ++checked;
    }
  }
  EXPECT_GT(checked, 500);
}

}  // namespace
}  // namespace paddle_ops
