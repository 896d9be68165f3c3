// Our side of tools/bench/workers.py, which describes the protocol.
#include <chrono>
#include <fstream>
#include <iostream>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include "paddle_ops/framework/paddle_ops.h"

namespace paddle_ops {

namespace {

using Json = nlohmann::json;

double StatusMegabytes(const std::string& field) {
  std::ifstream status("/proc/self/status");
  double kilobytes = 0;
  for (std::string word; status >> word;) {
    if (word == field) status >> kilobytes;
  }
  return kilobytes / 1024;
}

template <class Work>
double Milliseconds(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(
             std::chrono::steady_clock::now() - start)
      .count();
}

void Serve(const Json& setup) {
  std::optional<Predictor> predictor;
  std::map<std::string, Tensor> inputs;
  double baseline = 0;
  for (std::string line; std::getline(std::cin, line);) {
    const Json request = Json::parse(line);
    for (const auto& input : request["inputs"].items())
      inputs[input.key()] = LoadNpy(input.value().get<std::string>());
    Json reply;
    if (!predictor) {
      baseline = StatusMegabytes("VmRSS:");
      reply["load_ms"] = Milliseconds([&] {
        predictor.emplace(
            LoadModel(setup["program"].get<std::string>(),
                      setup["parameters"].get<std::string>()),
            Options{.threads = setup["threads"].get<int>(),
                    .use_mkldnn = setup["runtime"] == "use_mkldnn",
                    .precision = setup["precision"] == "bfloat16"
                                     ? Precision::kBfloat16
                                     : Precision::kFloat32});
      });
    }
    for (int run = 0; run < request["runs"].get<int>(); ++run) {
      reply["times_ms"].push_back(Milliseconds([&] {
        for (const auto& [name, tensor] : inputs)
          predictor->SetInput(name, tensor);
        predictor->Run();
      }));
    }
    reply["memory_mb"] = StatusMegabytes("VmHWM:") - baseline;
    if (request.contains("output"))
      SaveNpy(predictor->Output(0), request["output"].get<std::string>());
    std::cout << reply << std::endl;
  }
}

}  // namespace

}  // namespace paddle_ops

int main(int argc, char** argv) {
  if (argc != 2) return 1;
  paddle_ops::Serve(nlohmann::json::parse(argv[1]));
}
