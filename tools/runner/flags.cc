// clang-format off
// clang-format on

#include "tools/runner/flags.h"

#include <glog/logging.h>

#include <algorithm>
#include <chrono>
#include <iostream>
#include <string>
#include <vector>

#include "paddle_ops/platform/path.h"

DEFINE_string(
    output_dir, "",
    "run, grad: write 0.npy, 1.npy, ... here; train: the model and "
    "its checkpoint; ocr, predict: the results, from which a job resumes");
DEFINE_bool(force, false,
            "replace a model, or remove .npy files that no run wrote, at the "
            "output; ocr, predict: start again");
DEFINE_string(fetch, "",
              "variables to give instead of the model's outputs: A,B");
DEFINE_string(trace, "", "write a Chrome trace to this file");
DEFINE_bool(profile, false, "print the time by operator type and by span");
DEFINE_int32(threads, 0, "threads for the kernels; 0 is every usable CPU");
DEFINE_string(place, "cpu", "cpu or cuda:N");
DEFINE_string(params, "",
              "the parameter file or folder, if it is not beside the program");
DEFINE_string(
    lod, "",
    "sequence offsets: NAME:0,3,7, with / between levels and ; between names");
DEFINE_bool(optimize, true,
            "fold constants, fuse operators and choose layouts");
DEFINE_string(dump_passes, "",
              "list the program after each pass in this folder");
DEFINE_bool(use_mkldnn, false,
            "take convolutions and products from the oneDNN module");
DEFINE_bool(allow_tf32, false,
            "let a GPU round the operands of float32 products");
DEFINE_string(
    precision, "float32",
    "float32, or bfloat16 or float16 for products, where the place has it");
DEFINE_double(timeout, 0, "stop a run after this many seconds; 0 is no limit");
DEFINE_uint32(memory_limit_mb, 0,
              "refuse a model whose tensors need more; 0 is no limit");
DEFINE_string(file_folder, "",
              "the only folder in which save and load operators work");
DEFINE_string(plugin, "", "shared objects with more operators: A.so,B.so");
DEFINE_int32(runs, 50, "bench: timed runs");
DEFINE_bool(random_weights, false, "make the parameters up, from a fixed seed");
DEFINE_bool(json, false, "bench, inspect, ops, ocr, predict: print JSON");
DEFINE_bool(dot, false, "inspect: print a Graphviz graph");
DEFINE_bool(markdown, false, "ops: print the operator reference");
DEFINE_double(
    max_error, 0.05,
    "quantize: the relative error that any output may have on the samples");
DEFINE_string(wrt, "",
              "grad: the variables, A,B; train: patterns for the parameters, "
              "by default all");
DEFINE_string(loss, "",
              "grad: a variable; train: cross_entropy (the default), "
              "binary_cross_entropy, ctc, mse or l1");
DEFINE_string(
    labels, "",
    "train: a .npy file with a label for each sample; predict, train --data: a "
    "file with the name of a class on each line");
DEFINE_string(
    startup, "",
    "train: MODEL is a training program, and this its start-up program");
DEFINE_string(data, "",
              "train: a file with a picture's path, a tab and its label on "
              "each line, or a folder with a folder for each class");
DEFINE_string(
    validation, "",
    "train: pictures as for --data, which choose the weights to keep");
DEFINE_bool(augment, true, "train: vary the pictures of --data a little");
DEFINE_string(optimizer, "adam", "train: sgd, momentum, adam or adamw");
DEFINE_double(learning_rate, 0.001, "train: the learning rate");
DEFINE_string(schedule, "constant",
              "train: or cosine, which warms the rate up and then lowers it");
DEFINE_double(clip_norm, 0,
              "train: the largest norm of all gradients together; 0 is any");
DEFINE_double(momentum, 0.9, "train: for the momentum optimizer");
DEFINE_double(weight_decay, 0,
              "train: adamw's decay, or the factor of an L2 penalty");
DEFINE_bool(train_mode, false,
            "train: use dropout, and the batch's statistics in batch norm");
DEFINE_int32(epochs, 1, "train: passes over the data");
DEFINE_int32(batch_size, 32, "train: samples in a step, over all processes");
DEFINE_int64(seed, 0,
             "for random operators, where 0 draws one; train: also for the "
             "order of the samples and for dropout");
DEFINE_double(checkpoint_seconds, 60, "train: the time between checkpoints");
DEFINE_string(det, "",
              "ocr: the detector, or none if each picture is one line");
DEFINE_string(rec, "", "ocr: the recogniser");
DEFINE_string(cls, "", "ocr: the classifier of lines that are upside down");
DEFINE_string(dict, "",
              "ocr: the recogniser's symbols, if its folder lacks them; train: "
              "the symbols or classes of the result");
DEFINE_double(min_score, 0.5,
              "ocr, predict: the least score of a line or a box");
DEFINE_string(formats, "",
              "ocr, predict: what --output_dir gets, by default all: "
              "jsonl,txt,hocr,pdf,marked,mask");
DEFINE_int64(max_pixels, 200000000, "ocr, predict: refuse a page with more");
DEFINE_double(dpi, 0,
              "ocr, predict: for PDF pages; 0 is that of the scan, or 200");
DEFINE_string(ray, "",
              "ocr, predict: run on the Ray cluster at this address, or local");
DEFINE_string(description, "",
              "predict: the YAML file, if it is not beside the model");
DEFINE_string(size, "", "predict: stretch pictures to WIDTHxHEIGHT");
DEFINE_string(mean, "",
              "predict: subtract this from channels of 0 to 1: A,B,C");
DEFINE_string(std, "", "predict: and then divide by this: A,B,C");
DEFINE_bool(bgr, false, "predict: the model takes blue first");
DEFINE_int32(top, 5, "predict: the most labels of a classifier");

namespace paddle_ops::runner {

Strings ParseFlags(int argc, char** argv) {
  // gflags' own parser would print its message and exit.
  Strings arguments;
  for (int i = 1; i < argc; ++i) {
    const std::string word = argv[i];
    if (word == "--") {
      arguments.insert(arguments.end(), argv + i + 1, argv + argc);
      break;
    }
    if (!word.starts_with('-')) {
      arguments.push_back(word);
      continue;
    }
    const size_t start = word.starts_with("--") ? 2 : 1;
    const size_t equals = word.find('=');
    std::string name =
        word == "-h" ? "help" : word.substr(start, equals - start);
    std::replace(name.begin(), name.end(), '-', '_');
    gflags::CommandLineFlagInfo flag;
    const bool is_known = gflags::GetCommandLineFlagInfo(name.c_str(), &flag) &&
                          (flag.filename == __FILE__ || name == "v" ||
                           name == "help" || name == "version");
    Require(is_known, "unknown flag '", word, "'; see --help");
    Require(equals != std::string::npos || flag.type == "bool" || i + 1 < argc,
            "--", name, " needs a value");
    const std::string value = equals != std::string::npos
                                  ? word.substr(equals + 1)
                              : flag.type == "bool" ? "true"
                                                    : argv[++i];
    Require(!gflags::SetCommandLineOption(name.c_str(), value.c_str()).empty(),
            "--", name, " takes a value of type ", flag.type, ", not '", value,
            "'");
  }
  return arguments;
}

bool IsGiven(const char* flag) {
  return !gflags::GetCommandLineFlagInfoOrDie(flag).is_default;
}

void SetDefault(const char* flag, const std::string& value) {
  gflags::SetCommandLineOptionWithMode(flag, value.c_str(),
                                       gflags::SET_FLAGS_DEFAULT);
}

std::string DescribeFlags() {
  std::vector<gflags::CommandLineFlagInfo> flags;
  gflags::GetAllFlags(&flags);
  std::string text;
  for (const gflags::CommandLineFlagInfo& flag : flags) {
    if (flag.filename != __FILE__) continue;
    std::string name =
        StrCat("  --", flag.name,
               flag.default_value == "false" ? "" : "=" + flag.default_value);
    name.resize(std::max<size_t>(22, name.size() + 1), ' ');
    text += StrCat(name, flag.description, "\n");
  }
  return text +
         "  --v=0               log: 1 compilation, 2 missed fusions and "
         "memory plans, 3 "
         "markers\n  "
         "--help, --version\n";
}

Options OptionsFromFlags() {
  Options options{.threads = FLAGS_threads,
                  .place = ParsePlace(FLAGS_place),
                  .optimize = FLAGS_optimize,
                  .use_mkldnn = FLAGS_use_mkldnn,
                  .allow_tf32 = FLAGS_allow_tf32,
                  .memory_limit = size_t{FLAGS_memory_limit_mb} << 20,
                  .file_folder = PathOf(FLAGS_file_folder),
                  .dump_passes = PathOf(FLAGS_dump_passes),
                  .precision = ParsePrecision(FLAGS_precision),
                  .seed = static_cast<uint64_t>(FLAGS_seed)};
  if (!FLAGS_fetch.empty()) options.fetch = Split(FLAGS_fetch, ',');
  options.logger = {
      [](int level, const std::string& message) { VLOG(level) << message; },
      FLAGS_v};
  return options;
}

TrainOptions TrainOptionsFromFlags() {
  TrainOptions options{.output = FLAGS_fetch,
                       .optimizer = FLAGS_optimizer,
                       .learning_rate = FLAGS_learning_rate,
                       .momentum = FLAGS_momentum,
                       .weight_decay = FLAGS_weight_decay,
                       .train_mode = FLAGS_train_mode,
                       .seed = FLAGS_seed,
                       .distributed = true,
                       .clip_norm = FLAGS_clip_norm};
  if (!FLAGS_loss.empty()) options.loss = FLAGS_loss;
  if (!FLAGS_wrt.empty()) options.parameters = Split(FLAGS_wrt, ',');
  if (!FLAGS_startup.empty())
    options.startup = LoadProgram(PathOf(FLAGS_startup)).program;
  return options;
}

RunOptions RunOptionsFromFlags(Profiler& profiler) {
  RunOptions options;
  if (FLAGS_timeout != 0)
    options.timeout = std::chrono::duration<double>(FLAGS_timeout);
  if (FLAGS_profile || !FLAGS_trace.empty()) options.profiler = &profiler;
  return options;
}

void ReportProfile(const Profiler& profiler, bool print_table) {
  if (!FLAGS_trace.empty()) SaveChromeTrace(profiler, PathOf(FLAGS_trace));
  if (FLAGS_profile && print_table)
    std::cout << '\n' << profiler.SummaryTable();
}

Strings Split(const std::string& text, char separator) {
  Strings fields(1);
  for (const char c : text) {
    if (c == separator) {
      fields.emplace_back();
    } else {
      fields.back() += c;
    }
  }
  return fields;
}

}  // namespace paddle_ops::runner
