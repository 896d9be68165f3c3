
#include <iostream>
#include <string_view>

#include "tools/runner/commands.h"
#include "tools/runner/flags.h"
#include "tools/runner/program.h"
#include "tools/runner/system.h"

DECLARE_bool(help);
DECLARE_bool(version);

namespace paddle_ops::runner {
namespace {

constexpr std::string_view kUsage = R"(Runs PaddlePaddle models.

  paddle-ops run     MODEL [NAME=FILE.npy ...]
  paddle-ops bench   MODEL [NAME=1x3x640x640 | NAME=FILE.npy ...]
  paddle-ops inspect MODEL
  paddle-ops ops     [NAME]
  paddle-ops convert MODEL OUTPUT
  paddle-ops quantize MODEL OUTPUT NAME=FILE.npy ...
  paddle-ops grad    MODEL [NAME=FILE.npy ...] --wrt=A,B
  paddle-ops train   MODEL --data=LABELS.txt [--validation=FILE] --output_dir=DIR
  paddle-ops train   MODEL NAME=FILE.npy ... --labels=FILE.npy --output_dir=DIR
  paddle-ops predict MODEL PICTURES...
  paddle-ops ocr     INPUTS... --det=MODEL --rec=MODEL

MODEL is a folder, a prefix, or a .pdmodel, .json, .pbtxt or __model__ file.
With --data, train chooses its own epochs, batch size, rate, schedule and clipping.

Flags:
)";

void Dispatch(int argc, char** argv) {
  const Strings arguments = ParseFlags(argc, argv);
  if (FLAGS_help) {
    std::cout << kUsage << DescribeFlags();
  } else if (FLAGS_version) {
    std::cout << "paddle-ops " << Version() << '\n';
  } else if (!arguments.empty() &&
             (arguments[0] == "ocr" || arguments[0] == "predict" ||
              (arguments[0] == "train" && !FLAGS_data.empty()))) {
    HandToVisionProgram(argv);
  } else {
    RunNamedCommand({{"run", RunCommand},
                     {"bench", BenchCommand},
                     {"inspect", InspectCommand},
                     {"ops", OpsCommand},
                     {"convert", ConvertCommand},
                     {"grad", GradCommand},
                     {"train", TrainCommand},
                     {"quantize", QuantizeCommand}},
                    arguments);
  }
}

}  // namespace
}  // namespace paddle_ops::runner

int main(int argc, char** argv) {
  return paddle_ops::runner::RunProgram(paddle_ops::runner::Dispatch, argc,
                                        argv);
}
