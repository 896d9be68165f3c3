#include "tools/pictures/batch.h"

#include <deque>
#include <iostream>
#include <new>
#include <optional>

#include "tools/pictures/inputs.h"
#include "tools/pictures/job.h"
#include "tools/pictures/journal.h"
#include "tools/pictures/progress.h"
#include "tools/pictures/ray_job.h"
#include "tools/runner/flags.h"

namespace paddle_ops::runner {
namespace {

constexpr size_t kMostErrorsShown = 5;

// An input that has pages in the queue.
struct OpenFile {
  const InputFile* input = nullptr;
  std::optional<vision::Document> document;
  // It says why there is no document.
  std::string error;
  std::optional<Exports> exports;

  int pages() const { return document ? document->pages() : 0; }
};

struct Page {
  std::shared_ptr<OpenFile> file;
  int index = 0;
  // Whether an earlier run has read it.
  bool is_known = false;
  // The formats that lack it.
  Formats formats;
  // It is null until the page has been read.
  Record answer;
  Rendering rendering;
};

// Returns the message of what the work throws, or nothing.
template <class Work>
std::optional<std::string> FailureOf(const Work& work) {
  try {
    work();
    return std::nullopt;
  } catch (const Error& error) {
    return error.what();
  } catch (const std::bad_alloc&) {
    return "out of memory";
  }
}

class Batch {
 public:
  Batch(const PageTask& task, const Strings& arguments)
      : task_(task), inputs_(ListInputs(arguments, FLAGS_output_dir)) {
    if (!FLAGS_output_dir.empty())
      journal_.emplace(FLAGS_output_dir, JobIdentity(task), FLAGS_force,
                       inputs_);
    if (!FLAGS_ray.empty()) PlanRayJob();
  }

  void Run() {
    for (const InputFile& input : inputs_) {
      const std::shared_ptr<OpenFile> file = Open(input);
      if (journal_) PlanExports(*file);
      for (int index = 0; index < std::max(1, file->pages()); ++index) {
        if (queue_.full()) FinishPage();
        StartPage(file, index);
      }
    }
    while (!queue_.empty()) FinishPage();
    if (failures_ > 0)
      Fail(ErrorCode::kBadFile, StrJoin(errors_, "; "),
           failures_ > errors_.size()
               ? StrCat("; and ", failures_ - errors_.size(), " more")
               : "");
  }

 private:
  std::shared_ptr<OpenFile> Open(const InputFile& input) const {
    auto file = std::make_shared<OpenFile>();
    file->input = &input;
    file->error = !input.error.empty()
                      ? input.error
                      : FailureOf([&] {
                          file->document =
                              vision::Document::Open(input.path, options_);
                        }).value_or("");
    return file;
  }

  bool IsKnown(const InputFile& input, int index) const {
    return journal_ && journal_->Has(input, index);
  }

  void PlanRayJob() {
    ray_.emplace(RayRequest(task_));
    for (const InputFile& input : inputs_)
      for (int index = 0, pages = Open(input)->pages(); index < pages; ++index)
        if (!IsKnown(input, index)) ray_->Add(input.key, index);
  }

  void PlanExports(OpenFile& file) {
    const OutputNames names = journal_->Begin(*file.input, file.pages());
    bool is_all_known = true;
    for (int index = 0; index < file.pages(); ++index)
      is_all_known &= IsKnown(*file.input, index);
    if (file.document)
      file.exports.emplace(*file.input, journal_->ledger(), names,
                           task_.formats, is_all_known);
  }

  void StartPage(const std::shared_ptr<OpenFile>& file, int index) {
    const InputFile& input = *file->input;
    Page& page = pages_.emplace_back(Page{file, index});
    if (!file->document) {
      page.answer = {{"error", file->error}};
    } else if (IsKnown(input, index)) {
      page.is_known = true;
      page.answer = journal_->Read(input, index);
    } else if (ray_) {
      page.answer = ray_->Take(input.key, index);
    }
    if (file->exports)
      page.formats = file->exports->Missing(index, page.is_known);
    queue_.Push([this, &page] { Work(page); });
  }

  // This runs on any thread. An output that cannot be made ends the job.
  void Work(Page& page) const {
    if (page.answer.contains("error")) return;
    vision::Picture picture;
    const std::optional<std::string> failure = FailureOf([&] {
      if (page.answer.is_null() || NeedsPicture(page.formats))
        picture = page.file->document->Decode(page.index);
      if (page.answer.is_null())
        page.answer = Record::parse(task_.answer(picture));
    });
    if (failure) {
      page.answer = {{"error", *failure}};
    } else {
      page.rendering = {page.answer, page.formats, std::move(picture)};
    }
  }

  void FinishPage() {
    queue_.Pop();
    const Page& page = pages_.front();
    OpenFile& file = *page.file;
    Record record = {{"file", file.input->path}};
    if (file.pages() > 1 || !page.answer.contains("error"))
      record.update({{"page", page.index + 1}, {"pages", file.pages()}});
    record.update(page.answer);
    if (journal_ && !page.is_known) journal_->Append(*file.input, record);
    // The journal will not show this failure, so a file that lacked the page
    // would pass for whole.
    if (page.is_known && page.answer.contains("error")) file.exports.reset();
    if (file.exports) file.exports->Add(page.index, page.rendering);
    progress_.Hide();
    Print(page, record);
    const double part = (page.index + 1.0) / std::max(1, file.pages());
    progress_.Advance((file.input - inputs_.data() + part) / inputs_.size(),
                      page.is_known);
    pages_.pop_front();
  }

  void Print(const Page& page, const Record& record) {
    const OpenFile& file = *page.file;
    const std::string number =
        file.pages() > 1 ? StrCat(", page ", page.index + 1) : "";
    const bool has_failed = record.contains("error");
    if (has_failed && failures_++ < kMostErrorsShown)
      errors_.push_back(StrCat("no answer for '", file.input->path, "'", number,
                               ": ", record["error"].get<std::string>()));
    if (FLAGS_json) {
      std::cout << ToLine(record);
    } else if (!has_failed) {
      if (inputs_.size() > 1 || file.pages() > 1)
        std::cout << "==> " << file.input->path << number << " <==\n";
      std::cout << task_.describe(record);
    }
    if (!std::cout.flush())
      Fail(ErrorCode::kUnavailable, "cannot write to standard output");
  }

  const PageTask& task_;
  const vision::DocumentOptions options_ = DocumentOptionsFromFlags();
  const std::vector<InputFile> inputs_;
  std::optional<Journal> journal_;
  std::optional<RayJob> ray_;
  Progress progress_;
  size_t failures_ = 0;
  Strings errors_;
  // The queue works on these, so it must end first.
  std::deque<Page> pages_;
  vision::PageQueue queue_{task_.pool};
};

}  // namespace

void RunBatch(const PageTask& task, const Strings& inputs) {
  Batch(task, inputs).Run();
}

}  // namespace paddle_ops::runner
