#include "paddle_ops/framework/io/pir_table.h"

#include <functional>
#include <map>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

namespace paddle_ops {
namespace {

// Each row is `names : operands : results : attributes`.
//   names       PIR names, each with `>type` where the operator's type differs
//   operands    slots, or `@attribute` for a mutable attribute; `-` is dropped
//   results     slots; Out if there are none
//   attributes  `pir>ours` renames one; `name=integer` adds one
constexpr std::string_view kTable = R"(
add>elementwise_add subtract>elementwise_sub multiply>elementwise_mul divide>elementwise_div : X Y
maximum>elementwise_max minimum>elementwise_min remainder>elementwise_mod : X Y
floor_divide>elementwise_floordiv elementwise_pow atan2 : X Y
equal not_equal less_than less_equal greater_than greater_equal : X Y
logical_and logical_or logical_xor bitwise_and bitwise_or bitwise_xor bmm dot : X Y
logical_not bitwise_not assign relu relu6 sigmoid tanh silu swish elu gelu selu celu softplus : X
abs exp expm1 log log2 log10 log1p sqrt rsqrt square reciprocal floor ceil round trunc sign erf : X
sin cos tan asin acos atan sinh cosh asinh acosh atanh softsign logsigmoid tanh_shrink stanh : X
thresholded_relu softmax log_softmax pixel_shuffle pixel_unshuffle channel_shuffle p_norm flip is_empty : X
hardswish>hard_swish hardsigmoid>hard_sigmoid hardshrink>hard_shrink hardtanh>brelu : X
isnan>isnan_v2 isinf>isinf_v2 isfinite>isfinite_v2 mean_all>mean share_data>assign memcpy>assign : X
memcpy_d2h>assign memcpy_h2d>assign : X
softshrink : X : : threshold>lambda
leaky_relu : X : : negative_slope>alpha
mish : X : : lambda>threshold
prelu : X Alpha
scale : X @scale
pow : X : : y>factor
clip : X @min @max
cast : X : : dtype>out_dtype
add_n>sum meshgrid : X
sum>reduce_sum : X @dim : : axis>dim dtype>out_dtype keepdim>keep_dim
mean>reduce_mean max>reduce_max min>reduce_min prod>reduce_prod : X @dim : : axis>dim keepdim>keep_dim
any>reduce_any all>reduce_all amax>reduce_amax amin>reduce_amin : X : : axis>dim keepdim>keep_dim
logsumexp logit broadcast_tensors : X
frobenius_norm : X @dim
fmax>elementwise_fmax fmin>elementwise_fmin : X Y
diagonal diag_embed trace : Input
einsum : Operands
unfold fold : X : Y
cumprod temporal_shift diag>diag_v2 : X
affine_grid : Theta @output_shape : Output
addmm : Input X Y : : alpha>Alpha beta>Beta
mv : X Vec
inverse : Input : Output
lerp : X Y Weight
searchsorted : SortedSequence Values
kthvalue : X : Out Indices
index_add : X Index AddValue
isclose : Input Other Rtol Atol
equal_all : X Y
crop>crop_tensor : X @shape @offsets
print : In
unique : X : Out Indices Index Counts
repeat_interleave repeat_interleave_with_tensor_index>repeat_interleave : X RepeatsTensor : : repeats>Repeats axis>dim
put_along_axis : Input Index Value : Result : axis>Axis reduce>Reduce include_self>Include_self
index_put : x indices value : out
nms : Boxes : KeepBoxesIdxs : threshold>iou_threshold
argmax>arg_max argmin>arg_min cumsum concat : X @axis
topk>top_k_v2 : X @k : Out Indices
argsort : X : Out Indices
matmul>matmul_v2 : X Y : : transpose_x>trans_x transpose_y>trans_y
conv2d depthwise_conv2d conv3d conv3d_transpose : Input Filter : Output
conv2d_transpose depthwise_conv2d_transpose : Input Filter @output_size : Output
deformable_conv : Input Offset Filter Mask : Output
pool2d pool3d : X @ksize : : kernel_size>ksize
max_pool2d_with_index : X : Out Mask : kernel_size>ksize
batch_norm : X Mean Variance Scale Bias : Y : data_format>data_layout
layer_norm group_norm instance_norm : X Scale Bias : Y : data_format>data_layout
dropout : X - @dropout_prob : : p>dropout_prob mode>dropout_implementation
nearest_interp>nearest_interp_v2 linear_interp>linear_interp_v2 bilinear_interp>bilinear_interp_v2 : X OutSize SizeTensor Scale : : data_format>data_layout
trilinear_interp>trilinear_interp_v2 bicubic_interp>bicubic_interp_v2 : X OutSize SizeTensor Scale : : data_format>data_layout
grid_sample>grid_sampler : X Grid : Output
reshape>reshape2 expand>expand_v2 : X @shape
transpose>transpose2 : X : : perm>axis
flatten>flatten_contiguous_range unbind : X
squeeze>squeeze2 unsqueeze>unsqueeze2 : X @axes
stack unstack : X : Y
split : X @sections @axis
split_with_num>split : X @axis
slice : Input @starts @ends
strided_slice : Input @starts @ends @strides
set_value : Input @starts @ends @steps
set_value_with_tensor>set_value : Input ValueTensor @starts @ends @steps
gather : X Index @axis
gather_nd index_sample : X Index
index_select : X Index : : axis>dim
take_along_axis : Input Index : Result : axis>Axis
scatter : X Ids Updates
scatter_nd_add : X Index Updates
where : Condition X Y
nonzero>where_index : Condition
masked_select : X Mask : Y
masked_fill : X Mask Value
tile : X @repeat_times
expand_as>expand_as_v2 : X Y
roll : X @shifts
tril>tril_triu : X : : lower=1
triu>tril_triu : X : : lower=0
pad : X @pad_value
pad3d : X @paddings : : pad_value>value
shape numel>size : Input
shape64>shape : Input : : dtype=3
full>fill_constant :
full_with_tensor>fill_constant : @value @shape
empty>fill_constant : @shape
full_like>fill_any_like fill>fill_any : X @value
full_batch_size_like>fill_constant_batch_size_like : Input
eye : @num_rows @num_columns
assign_value : -
assign_out>assign : X -
arange>range : Start End Step
linspace : Start Stop Num
one_hot>one_hot_v2 : X @depth
sequence_mask : X @maxlen : Y
embedding>lookup_table_v2 : Ids W
increment : X : : value>step
uniform>uniform_random : @shape @min @max
gaussian>gaussian_random : @shape
rnn : Input PreState WeightList SequenceLength - : Out - State
viterbi_decode : Input Transition Length : Scores Path
yolo_box : X ImgSize : Boxes Scores
prior_box : Input Image : Boxes Variances
box_coder : PriorBox PriorBoxVar TargetBox : OutputBox
roi_align : X ROIs RoisNum
multiclass_nms3 : BBoxes Scores RoisNum : Out Index NmsRoisNum
matrix_nms : BBoxes Scores : Out Index RoisNum
generate_proposals>generate_proposals_v2 : Scores BboxDeltas ImShape Anchors Variances : RpnRois RpnRoiProbs RpnRoisNum : pre_nms_top_n>pre_nms_topN post_nms_top_n>post_nms_topN
distribute_fpn_proposals : FpnRois RoisNum : MultiFpnRois MultiLevelRoIsNum RestoreIndex
quantize_linear dequantize_linear : X Scale ZeroPoint - - : Y
cross_entropy_with_softmax>softmax_with_cross_entropy : Logits Label : Softmax Loss
sigmoid_cross_entropy_with_logits : X Label pos_weight
bce_loss : X Label
kldiv_loss : X Target : Loss
huber_loss : X Y : Out Residual
nll_loss : X Label Weight
create_array :
array_length>lod_array_length : X
array_read>read_from_array slice_array_dense : X I
array_write>write_to_array : - X I
array_pop : X : ArrayOut Out
slice_array>slice : Input @starts @ends : : axes=0
array_to_tensor>tensor_array_to_tensor : X : Out OutIndex
)";

Strings Split(const std::string& text, char separator) {
  Strings parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) {
    if (!part.empty()) parts.push_back(part);
  }
  return parts;
}

std::vector<PirRule::Port> ParsePorts(const std::string& text) {
  std::vector<PirRule::Port> ports;
  for (const std::string& word : Split(text, ' '))
    ports.push_back({word.substr(word[0] == '@' ? 1 : 0), word[0] == '@'});
  return ports;
}

std::map<std::string, PirRule, std::less<>> ParseTable() {
  std::map<std::string, PirRule, std::less<>> rules;
  for (const std::string& row : Split(std::string(kTable), '\n')) {
    Strings fields = Split(row, ':');
    fields.resize(4);
    PirRule rule{"", ParsePorts(fields[1]), ParsePorts(fields[2])};
    if (rule.results.empty()) rule.results = {{"Out"}};
    for (const std::string& word : Split(fields[3], ' ')) {
      if (const Strings added = Split(word, '='); added.size() == 2) {
        rule.added_attrs[added[0]] = std::stoi(added[1]);
      } else {
        rule.renamed_attrs[Split(word, '>')[0]] = Split(word, '>')[1];
      }
    }
    for (const std::string& word : Split(fields[0], ' ')) {
      rule.type = Split(word, '>').back();
      rules[Split(word, '>')[0]] = rule;
    }
  }
  return rules;
}

}  // namespace

const PirRule* FindPirRule(std::string_view name) {
  static const auto rules = ParseTable();
  const auto found = rules.find(name);
  return found == rules.end() ? nullptr : &found->second;
}

}  // namespace paddle_ops
