#include "tools/pictures/ray_job.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <system_error>

#include "paddle_ops/platform/error.h"

namespace paddle_ops::runner {
namespace {

// The child answers here, since Ray prints on the standard streams.
constexpr int kAnswers = 3;

void Check(bool has_worked, int error = 0) {
  if (!has_worked)
    Fail(ErrorCode::kUnavailable, "cannot start the job for Ray: ",
         std::generic_category().message(error != 0 ? error : errno));
}

// It is empty at the end of the file.
std::string ReadLine(std::FILE* file) {
  char* bytes = nullptr;
  size_t capacity = 0;
  const ssize_t size = getline(&bytes, &capacity, file);
  const std::unique_ptr<char, decltype(&std::free)> owner(bytes, std::free);
  return size > 0 ? std::string(bytes, size) : "";
}

}  // namespace

RayJob::RayJob(const Record& job)
    : pages_(std::tmpfile(), std::fclose), log_(std::tmpfile(), std::fclose) {
  Check(pages_ != nullptr && log_ != nullptr);
  std::fputs(ToLine(job).c_str(), pages_.get());
}

RayJob::~RayJob() {
  if (child_ == 0) return;
  answers_.reset();
  kill(child_, SIGTERM);
  waitpid(child_, nullptr, 0);
}

void RayJob::Add(const std::string& key, int page) {
  std::fputs(ToLine({key, page}).c_str(), pages_.get());
}

void RayJob::Start() {
  Check(std::fflush(pages_.get()) == 0);
  std::rewind(pages_.get());
  int ends[2];
  Check(pipe2(ends, O_CLOEXEC) == 0);
  answers_.reset(fdopen(ends[0], "r"));
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, fileno(pages_.get()),
                                   STDIN_FILENO);
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO})
    posix_spawn_file_actions_adddup2(&actions, fileno(log_.get()), stream);
  posix_spawn_file_actions_adddup2(&actions, ends[1], kAnswers);
  const char* named = std::getenv("PADDLE_OPS_PYTHON");
  const char* arguments[] = {named != nullptr ? named : "python3", "-m",
                             "paddle_ops.vision._ray", nullptr};
  pid_t child = 0;
  const int error = posix_spawnp(&child, arguments[0], &actions, nullptr,
                                 const_cast<char**>(arguments), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  Check(error == 0, error);
  child_ = child;
}

Record RayJob::Take(const std::string& key, int page) {
  if (child_ == 0) Start();
  const Record line = Record::parse(ReadLine(answers_.get()), nullptr, false);
  if (line.is_string()) Fail(ErrorCode::kUnavailable, line.get<std::string>());
  if (!line.is_array()) {
    std::rewind(log_.get());
    std::string last;
    for (std::string next; !(next = ReadLine(log_.get())).empty();) last = next;
    Fail(ErrorCode::kUnavailable,
         "--ray needs a Python with paddle-ops[ray], and that has ended: ",
         last.substr(0, last.find('\n')));
  }
  if (line.at(0) != key || line.at(1) != page)
    Fail(ErrorCode::kUnavailable,
         "the inputs have changed during the job; run it again");
  return line.at(2);
}

}  // namespace paddle_ops::runner
