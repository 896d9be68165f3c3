// Trains on request, for tools/bench/training.py and
// tools/oracle/check_training.py. Usage: train_worker FOLDER THREADS
// [saved|ctc]
//
// Each line of standard input is a count of steps, and each answer has their
// losses and times_ms. With `saved`, it runs Paddle's own training program from
// the folder, and with `ctc` it fine-tunes a recogniser.

#include <chrono>
#include <exception>
#include <filesystem>
#include <iostream>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "paddle_ops/framework/training.h"

namespace paddle_ops {
namespace {

Trainer MakeTrainer(const std::filesystem::path& folder, int threads,
                    const std::string& mode) {
  Model model = LoadModel(folder / "inference.pdmodel");
  TrainOptions training{
      .optimizer = "momentum", .learning_rate = 0.01, .train_mode = true};
  if (mode == "ctc") training = {.loss = "ctc", .learning_rate = 1e-5};
  if (mode == "saved") {
    model.program = LoadProgram(folder / "main.pdmodel").program;
    training = {.loss = "loss",
                .startup = LoadProgram(folder / "startup.pdmodel").program};
  }
  return {model, training, {.threads = threads}};
}

void Serve(const std::filesystem::path& folder, Trainer trainer) {
  for (int steps = 0; std::cin >> steps;) {
    nlohmann::json reply;
    for (int i = 0; i < steps; ++i) {
      const std::vector<Tensor> batch = {
          LoadNpy(folder / StrCat("x", trainer.steps() % 5, ".npy")),
          LoadNpy(folder / StrCat("label", trainer.steps() % 5, ".npy"))};
      const auto start = std::chrono::steady_clock::now();
      reply["losses"].push_back(trainer.Step(batch));
      reply["times_ms"].push_back(std::chrono::duration<double, std::milli>(
                                      std::chrono::steady_clock::now() - start)
                                      .count());
    }
    std::cout << reply << std::endl;
  }
}

}  // namespace
}  // namespace paddle_ops

int main(int argc, char** argv) try {
  paddle_ops::Require(argc >= 3,
                      "usage: train_worker FOLDER THREADS [saved|ctc]");
  paddle_ops::Serve(argv[1],
                    paddle_ops::MakeTrainer(argv[1], std::stoi(argv[2]),
                                            argc > 3 ? argv[3] : ""));
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
