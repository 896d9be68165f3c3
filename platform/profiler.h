#ifndef PADDLE_OPS_PLATFORM_PROFILER_H_
#define PADDLE_OPS_PLATFORM_PROFILER_H_

#include <atomic>
#include <chrono>
#include <cstdint>
#include <deque>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_set>
#include <utility>
#include <vector>

#include "paddle_ops/platform/export.h"

namespace paddle_ops {

// Collects timed events from runs, on one track for each task. Several runs may
// record at once; read it only when none is in progress.
class PADDLE_OPS_API Profiler {
 public:
  // Events past this many are counted, and not kept.
  static constexpr int64_t kMaxEvents = 2'000'000;

  enum class Category : uint8_t {
    kOperator,
    kMarker,
    kSpan,     // From a role's B marker to its E marker.
    kBlocked,  // Waiting on channels.
  };
  struct Event {
    std::string_view name;  // These two live as long as the profiler.
    std::string_view detail;
    Category category = Category::kOperator;
    int64_t start_ns = 0;  // Since the profiler was made.
    int64_t end_ns = 0;
    double flops = 0;
  };

  // Written by one thread at a time. Events are in the order that they ended.
  class PADDLE_OPS_API Track {
   public:
    Track(Profiler& profiler, std::string name)
        : profiler_(profiler), name_(std::move(name)) {}

    int64_t Now() const;
    // Records an event that ends now.
    void Add(Category category, const std::string& name, int64_t start_ns,
             const std::string& detail = {}, double flops = 0);
    // Copies its texts.
    void Add(Event event);
    // Records marker_<role>_<position>, and a span if it closes one.
    void Mark(const std::string& role, const std::string& position);

    const std::string& name() const { return name_; }
    const std::vector<Event>& events() const { return events_; }

   private:
    Profiler& profiler_;
    std::string name_;
    std::vector<Event> events_;
    std::unordered_set<std::string> texts_;
    std::map<std::string, std::vector<int64_t>> open_spans_;
  };

  // Totals for one operator type, span, or kind of wait.
  struct Row {
    std::string name;
    Category category = Category::kOperator;
    int64_t calls = 0;
    // An operator's time leaves out its sub-blocks and its waits.
    int64_t nanoseconds = 0;
    double flops = 0;
  };

  // Thread-safe. The track lives as long as the profiler.
  Track& NewTrack(std::string name);

  const std::deque<Track>& tracks() const { return tracks_; }
  int64_t dropped_events() const;
  // By category, then by descending time.
  std::vector<Row> Summary() const;
  // The summary as a table of calls, time, share and GFLOP/s.
  std::string SummaryTable() const;

 private:
  std::chrono::steady_clock::time_point origin_ =
      std::chrono::steady_clock::now();
  std::atomic<int64_t> event_count_{0};
  std::mutex mutex_;
  std::deque<Track> tracks_;
};

}  // namespace paddle_ops

#endif  // PADDLE_OPS_PLATFORM_PROFILER_H_
