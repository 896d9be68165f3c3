#include "paddle_ops/framework/io/chrome_trace.h"

#include <array>
#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <utility>

#include "paddle_ops/framework/io/file.h"

namespace paddle_ops {

void SaveChromeTrace(const Profiler& profiler,
                     const std::filesystem::path& path) {
  using Json = nlohmann::json;
  static constexpr std::array kCategories = {"operator", "marker", "span",
                                             "blocked"};
  AtomicFileWriter file(path);
  file.Write(StrCat(R"({"droppedEvents":)", profiler.dropped_events(),
                    R"(,"traceEvents":[)"));
  std::string_view separator = "\n";
  const auto write = [&](const Json& event) {
    file.Write(std::exchange(separator, ",\n"));
    file.Write(event.dump(-1, ' ', false, Json::error_handler_t::replace));
  };
  std::map<std::string, int> thread_ids;
  for (const Profiler::Track& track : profiler.tracks()) {
    const auto thread_id = [&](const std::string& name) {
      const auto [entry, is_new] =
          thread_ids.emplace(name, thread_ids.size() + 1);
      if (is_new)
        write({{"name", "thread_name"},
               {"ph", "M"},
               {"pid", 1},
               {"tid", entry->second},
               {"args", {{"name", name}}}});
      return entry->second;
    };
    const int own_id = thread_id(track.name());
    for (const Profiler::Event& event : track.events()) {
      // A span need not nest with operators or other spans, so it gets a row.
      const bool is_span = event.category == Profiler::Category::kSpan;
      const int id =
          is_span ? thread_id(StrCat(track.name(), ": ", event.name)) : own_id;
      Json json = {
          {"name", event.name},
          {"cat", kCategories[static_cast<int>(event.category)]},
          {"ph", "X"},
          {"pid", 1},
          {"tid", id},
          {"ts", static_cast<double>(event.start_ns) / 1e3},
          {"dur", static_cast<double>(event.end_ns - event.start_ns) / 1e3}};
      if (!event.detail.empty()) json["args"]["detail"] = event.detail;
      if (event.flops > 0) json["args"]["flops"] = event.flops;
      write(json);
    }
  }
  file.Write("\n]}\n");
  file.Commit();
}

}  // namespace paddle_ops
