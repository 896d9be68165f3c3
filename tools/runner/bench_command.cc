
#include <algorithm>
#include <chrono>
#include <iomanip>
#include <iostream>
#include <optional>
#include <string>
#include <utility>

#include "tools/runner/commands.h"
#include "tools/runner/flags.h"
#include "tools/runner/inputs.h"
#include "tools/runner/output_files.h"
#include "tools/runner/system.h"

namespace paddle_ops::runner {
namespace {

template <class Work>
double Milliseconds(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(
             std::chrono::steady_clock::now() - start)
      .count();
}

}  // namespace

void BenchCommand(const Strings& arguments) {
  constexpr int kWarmUpRuns = 2;
  Require(
      !arguments.empty(),
      "usage: paddle-ops bench MODEL [NAME=1x3x640x640 | NAME=FILE.npy ...]");
  Require(FLAGS_runs > 0, "--runs must be positive");
  std::optional<Predictor> predictor;
  Strings sources;
  const double load_ms = Milliseconds([&] {
    Model model = LoadFromFlags(arguments[0]);
    sources = model.sources;
    predictor.emplace(std::move(model), OptionsFromFlags());
  });
  const InputFiles spared(std::move(sources), arguments);
  const auto inputs =
      SetInputs(*predictor, {arguments.begin() + 1, arguments.end()}, true);
  Profiler profiler;
  const RunOptions options = RunOptionsFromFlags(profiler);
  const auto run = [&](const RunOptions& with) {
    return Milliseconds([&] {
      for (const auto& [name, tensor] : inputs)
        predictor->SetInput(name, tensor);
      predictor->Run(with);
    });
  };
  const double first_run_ms = run({options.timeout});
  for (int i = 0; i < std::min(kWarmUpRuns, FLAGS_runs - 1); ++i)
    run({options.timeout});
  Reals times;
  while (std::ssize(times) < FLAGS_runs) times.push_back(run(options));
  std::sort(times.begin(), times.end());
  const Json result = {
      {"load_ms", load_ms},
      {"first_run_ms", first_run_ms},
      {"median_ms",
       (times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2},
      {"p99_ms", times[(times.size() * 99 + 99) / 100 - 1]},
      {"peak_rss_mb", PeakResidentMegabytes()}};
  if (FLAGS_json) {
    PrintJson(result);
  } else {
    for (const auto& item : result.items()) {
      std::cout << std::left << std::setw(14) << item.key() << std::fixed
                << std::setprecision(3) << item.value().get<double>() << '\n';
    }
  }
  ReportProfile(profiler, !FLAGS_json);
}

}  // namespace paddle_ops::runner
