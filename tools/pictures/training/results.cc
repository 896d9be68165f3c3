#include "tools/pictures/training/results.h"

#include <iostream>
#include <utility>

#include "tools/pictures/training/chart.h"
#include "tools/pictures/whole_file.h"

namespace paddle_ops::runner {
namespace {

constexpr char kHistory[] = "history.json";
constexpr char kChart[] = "curves.svg";

}  // namespace

Results::Results(const Trainer& trainer, const ClassChange& change,
                 const TrainingFolder& folder, Settings settings)
    : trainer_(trainer),
      change_(change),
      folder_(folder),
      settings_(std::move(settings)) {}

Strings Results::Names() const {
  Strings names = {kHistory, kChart};
  for (const auto& [name, text] : settings_.files) names.push_back(name);
  return names;
}

void Results::Begin() {
  const int64_t steps = trainer_.steps();
  // The checkpoint comes first, since it marks the folder as this training's.
  if (steps == 0) trainer_.SaveCheckpoint(folder_.checkpoint());
  // The new description must not stand beside a model that --force replaces.
  if (steps == 0) Keep(Latest());
  // A later run leaves these as they are, for the user may have edited them.
  for (const auto& [name, text] : settings_.files)
    if (steps == 0 || !exists(folder_.path() / name))
      WholeFile::Write(folder_.path() / name, text);
  if (steps > 0) {
    history_ =
        History::Load(folder_.path() / kHistory, steps, settings_.per_epoch);
    // The kept model is scored again, so no record can be out of step with it,
    // and the validation set may have changed.
    if (settings_.validate &&
        (!change_.adds_classes() || steps > settings_.per_epoch) &&
        HoldsProgram(folder_.program(), Latest().program))
      best_ = settings_.validate(LoadModel(folder_.program()));
  }
  if (steps % settings_.per_epoch != 0 || (steps == 0 && !settings_.validate))
    return;
  const std::string score = EndEpoch();
  if (steps == 0) std::cout << "before training" << score << std::endl;
}

void Results::SaveCurves() const {
  WholeFile::Write(folder_.path() / kHistory, history_.Json());
  const int64_t begun =
      (trainer_.steps() + settings_.per_epoch - 1) / settings_.per_epoch;
  WholeFile::Write(
      folder_.path() / kChart,
      Chart(history_, std::max(settings_.epochs, begun), settings_.per_epoch));
}

std::string Results::EndEpoch() {
  const Model model = Latest();
  if (!settings_.validate) {
    Keep(model);
    return "";
  }
  const int64_t epoch = trainer_.steps() / settings_.per_epoch;
  const Score score = history_.scores[epoch] = settings_.validate(model);
  // Of equal scores the later wins, since those weights have learnt more.
  // Untrained classes are never given, which on uneven data can score well.
  const bool competes = epoch > 0 || !change_.adds_classes();
  if (competes && (!best_ || !score.IsWorseThan(*best_))) {
    Keep(model);
    best_ = score;
    history_.kept = epoch;
  }
  SaveCurves();
  return ", " + score.Text();
}

void Results::Report() const {
  if (!best_) return;
  std::cout << "kept the weights"
            << (!history_.kept ? ""
                : *history_.kept == 0
                    ? " from before training, which no epoch has matched"
                    : StrCat(" of epoch ", *history_.kept))
            << ": " << best_->Text() << '\n';
}

void Results::Keep(const Model& model) const {
  if (change_.pir().empty())
    return SaveWithoutRivals(model, folder_.program(), {});
  // SaveModel() takes such a program only as a file to copy.
  WholeFile program(folder_.program());
  program.stream() << change_.pir();
  SaveWithoutRivals(model, folder_.program(),
                    {.copy_program = program.Close()});
}

}  // namespace paddle_ops::runner
