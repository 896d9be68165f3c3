// The operators of dynamic RNNs, which step through sequences longest first.

#include <algorithm>
#include <cstdint>
#include <utility>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/control_flow/variables.h"
#include "paddle_ops/operators/sequence/lod_tensor.h"

namespace paddle_ops {
namespace {

int64_t CountLongerThan(const RankTable& table, int64_t step) {
  return std::count_if(
      table.items.begin(), table.items.end(),
      [&](const RankTable::Item& item) { return item.length > step; });
}

// A host may build a table, so its indices are not trusted.
const RankTable& ReadTable(ScopeContext& c, Input input) {
  const auto& table = c.Get<RankTable>(input);
  for (const RankTable::Item& item : table.items) {
    Require(item.index >= 0 && item.index < std::ssize(table.items) &&
                item.length >= 0 && item.length <= table.items[0].length,
            "the rank table is not valid");
  }
  return table;
}

struct LodRankTable {
  Input x;
  Output out;
  int level = 0;

  void Describe(Schema& s) {
    s.In("X", x);
    s.Out("Out", out);
    s.Attr("level", level);
  }
  void Run(ScopeContext& c) const {
    const Lod& lod = c.Get<Tensor>(x).lod();
    Require(level >= 0 && level < std::ssize(lod), "level ", level,
            " is not among X's ", lod.size(), " LoD levels");
    RankTable table{{}, {lod.begin(), lod.begin() + level}};
    for (int64_t i = 0; i + 1 < std::ssize(lod[level]); ++i)
      table.items.push_back({i, lod[level][i + 1] - lod[level][i]});
    std::stable_sort(
        table.items.begin(), table.items.end(),
        [](const auto& a, const auto& b) { return a.length > b.length; });
    c.Set(out, std::move(table));
  }
};

struct MaxSequenceLen {
  Input table;
  Output out;

  void Describe(Schema& s) {
    s.In("RankTable", table);
    s.Out("Out", out);
  }
  void Run(ScopeContext& c) const {
    const auto& items = ReadTable(c, table).items;
    WriteScalar<int64_t>(c, out, items.empty() ? 0 : items[0].length);
  }
};

struct ByRankTable {
  Input x;
  Input table;
  Output out;

  void Describe(Schema& s) {
    s.In("X", x);
    s.In("RankTable", table);
    s.Out("Out", out);
  }
};

struct LodTensorToArray : ByRankTable {
  void Run(ScopeContext& c) const {
    const auto& tensor = c.Get<Tensor>(x);
    const RankTable& ranks = ReadTable(c, table);
    const size_t level = ranks.coarser_levels.size();
    Require(level < tensor.lod().size() &&
                CountItems(tensor, level) == std::ssize(ranks.items),
            "X does not have the table's sequences");
    const Ints& offsets = tensor.lod()[level];
    TensorArray steps;
    for (int64_t step = 0; !ranks.items.empty() && step < ranks.items[0].length;
         ++step) {
      TensorArray parts;
      for (const auto& [index, length] : ranks.items) {
        Require(offsets[index + 1] - offsets[index] == length,
                "X does not have the table's sequences");
        if (length > step)
          parts.push_back(SliceItems(tensor, level + 1, offsets[index] + step,
                                     offsets[index] + step + 1));
      }
      steps.push_back(ConcatItems(parts));
    }
    c.Set(out, std::move(steps));
  }
};

struct ArrayToLodTensor : ByRankTable {
  void Run(ScopeContext& c) const {
    const TensorArray& steps = ReadArray(c, x);
    const RankTable& ranks = ReadTable(c, table);
    Require(!steps.empty(), "the array is empty");
    Ints rank_of(ranks.items.size());
    for (int64_t rank = 0; rank < std::ssize(rank_of); ++rank)
      rank_of[ranks.items[rank].index] = rank;
    TensorArray parts = {SliceItems(steps[0], 0, 0, 0)};
    Ints offsets = {0};
    for (const int64_t rank : rank_of) {
      const int64_t length = ranks.items[rank].length;
      Require(length <= std::ssize(steps), "the array has ", steps.size(),
              " steps, but a sequence has ", length);
      for (int64_t step = 0; step < length; ++step)
        parts.push_back(SliceItems(steps[step], 0, rank, rank + 1));
      offsets.push_back(offsets.back() + length);
    }
    Tensor whole = ConcatItems(parts);
    Lod lod = ranks.coarser_levels;
    lod.push_back(std::move(offsets));
    lod.insert(lod.end(), whole.lod().begin(), whole.lod().end());
    whole.set_lod(std::move(lod));
    c.Set(out, std::move(whole));
  }
};

struct ShrinkRnnMemory : ByRankTable {
  Input step;

  void Describe(Schema& s) {
    ByRankTable::Describe(s);
    s.In("I", step);
  }
  void Run(ScopeContext& c) const {
    const int64_t index = ReadIndex(c, step);
    const int64_t active = CountLongerThan(ReadTable(c, table), index);
    c.Set(out, SliceItems(c.Get<Tensor>(x), 0, 0, active));
  }
};

struct ReorderByRank : ByRankTable {
  void Run(ScopeContext& c) const {
    const auto& tensor = c.Get<Tensor>(x);
    const RankTable& ranks = ReadTable(c, table);
    Require(CountItems(tensor, 0) == std::ssize(ranks.items), "X has ",
            CountItems(tensor, 0), " items, but the table has ",
            ranks.items.size());
    TensorArray parts = {SliceItems(tensor, 0, 0, 0)};
    for (const RankTable::Item& item : ranks.items)
      parts.push_back(SliceItems(tensor, 0, item.index, item.index + 1));
    c.Set(out, ConcatItems(parts));
  }
};

}  // namespace

void RegisterRankTable(OpRegistry& r) {
  r.Add(OpDef<LodRankTable>(
      "lod_rank_table",
      "Lists the sequences of one LoD level, longest first."));
  r.Add(OpDef<MaxSequenceLen>(
      "max_sequence_len",
      "Out is the length of the table's longest sequence, or 0."));
  r.Add(OpDef<LodTensorToArray>("lod_tensor_to_array",
                                "Out[t] holds item t of every sequence that "
                                "has one, in the table's order."));
  r.Add(OpDef<ArrayToLodTensor>("array_to_lod_tensor",
                                "The inverse of lod_tensor_to_array."));
  r.Add(OpDef<ShrinkRnnMemory>("shrink_rnn_memory",
                               "Keeps one row or sequence of X for each "
                               "sequence that is longer than I."));
  r.Add(OpDef<ReorderByRank>(
      "reorder_lod_tensor_by_rank",
      "Puts the rows or sequences of X in the table's order."));
}

}  // namespace paddle_ops
