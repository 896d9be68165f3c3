// Work along an axis. A team of threads takes each run of elements along it. As
// in a Block, all its members run body(run) on the same path, and write only
// inside ForEach() and Once().

#ifndef PADDLE_OPS_OPERATORS_CUDA_TEAMS_H_
#define PADDLE_OPS_OPERATORS_CUDA_TEAMS_H_

#include <cmath>
#include <cstdint>

#include "paddle_ops/framework/op/launch.h"
#include "paddle_ops/operators/compute/reduce.h"
#include "paddle_ops/operators/cuda/floats.h"

namespace paddle_ops::cuda {

// A team's Combine() gives each member the combination of value_of(member) over
// all of them.
struct OneThreadTeam {
  static constexpr int kSize = 1;

  template <class Work>
  PADDLE_OPS_ON_DEVICE void ForEachMember(const Work& work) const {
    work(0);
  }
  template <class ValueOf, class Join>
  PADDLE_OPS_ON_DEVICE double Combine(const ValueOf& value_of,
                                      const Join& /*join*/) const {
    return value_of(0);
  }
};

struct BlockTeam {
  static constexpr int kSize = kBlockThreads;
  static constexpr int kGroups = 16;
  struct Shared {
    double members[kSize];
    double groups[kGroups];
  };

  template <class Work>
  PADDLE_OPS_ON_DEVICE void ForEachMember(const Work& work) const {
    block.ForEachThread(work);
  }
  template <class ValueOf, class Join>
  PADDLE_OPS_ON_DEVICE double Combine(const ValueOf& value_of,
                                      const Join& join) const {
    Shared& shared = block.shared;
    block.ForEachThread(
        [&](int member) { shared.members[member] = value_of(member); });
    block.ForEachThread([&](int group) {
      if (group >= kGroups) return;
      double value = shared.members[group];
      for (int member = group + kGroups; member < kSize; member += kGroups)
        value = join(value, shared.members[member]);
      shared.groups[group] = value;
    });
    double value = shared.groups[0];
    for (int group = 1; group < kGroups; ++group)
      value = join(value, shared.groups[group]);
    return value;
  }

  const Block<Shared>& block;
};

// Each function that it takes gets a position on the axis and its offset.
template <class Team>
struct AxisRun {
  template <class Visit>
  PADDLE_OPS_ON_DEVICE void ForEach(const Visit& visit) const {
    team.ForEachMember([&](int member) { VisitShare(member, visit); });
  }
  template <class Work>
  PADDLE_OPS_ON_DEVICE void Once(const Work& work) const {
    team.ForEachMember([&](int member) {
      if (member == 0) work();
    });
  }
  // It is in double, since one member may add up millions of terms.
  template <class Term>
  PADDLE_OPS_ON_DEVICE double Sum(const Term& term) const {
    return Fold(0, term, [](double a, double b) { return a + b; });
  }
  // It ignores NaNs, and gives one if there is nothing else.
  template <class Term>
  PADDLE_OPS_ON_DEVICE double Max(const Term& term) const {
    return Fold(NAN, term, [](double a, double b) { return fmax(a, b); });
  }

  template <class Term, class Join>
  PADDLE_OPS_ON_DEVICE double Fold(double neutral, const Term& term,
                                   const Join& join) const {
    return team.Combine(
        [&](int member) {
          double value = neutral;
          VisitShare(member, [&](int64_t k, int64_t at) {
            value = join(value, term(k, at));
          });
          return value;
        },
        join);
  }
  template <class Visit>
  PADDLE_OPS_ON_DEVICE void VisitShare(int member, const Visit& visit) const {
    const int64_t first =
        index / split.inner * split.extent * split.inner + index % split.inner;
    for (int64_t k = member; k < split.extent; k += Team::kSize)
      visit(k, first + k * split.inner);
  }

  compute::AxisSplit split;
  int64_t index;
  Team team;
};

template <class Body>
struct TeamForEachRun {
  compute::AxisSplit split;
  Body body;

  PADDLE_OPS_ON_DEVICE void operator()(int64_t index) const {
    body(AxisRun<OneThreadTeam>{split, index, {}});
  }
  PADDLE_OPS_ON_DEVICE void operator()(
      const Block<BlockTeam::Shared>& block) const {
    body(AxisRun<BlockTeam>{split, block.index, {block}});
  }
};

template <class Body>
void LaunchAlongAxis(Device& device, const compute::AxisSplit& split,
                     const Body& body) {
  const int64_t runs = split.outer * split.inner;
  // Shorter runs are not worth a block each.
  if (split.extent > 32)
    return LaunchBlocks<BlockTeam::Shared>(device, runs,
                                           TeamForEachRun<Body>{split, body});
  LaunchEach(device, runs, TeamForEachRun<Body>{split, body});
}

struct DividedSumBody {
  FloatReader in;
  double divisor;
  FloatWriter out;

  template <class Team>
  PADDLE_OPS_ON_DEVICE void operator()(const AxisRun<Team>& run) const {
    const double total = run.Sum([&](int64_t, int64_t at) { return in[at]; });
    run.Once([&] { out.Set(run.index, static_cast<float>(total / divisor)); });
  }
};

}  // namespace paddle_ops::cuda

#endif  // PADDLE_OPS_OPERATORS_CUDA_TEAMS_H_
