#include "mcp-shim/roots.h"

#include <absl/time/clock.h>
#include <fmt/format.h>

#include <filesystem>
#include <nlohmann/json.hpp>

#include "client/project/percent_encoding.h"
#include "client/project/project.h"
#include "common/os/file.h"
#include "common/os/process.h"

namespace remora::shim {
namespace {

namespace fs = std::filesystem;
using client::Json;
using client::Member;

constexpr absl::Duration kRootsPatience = absl::Seconds(3);

std::string FirstFolder(const Json& roots) {
  for (const Json& root : roots) {
    const auto* uri = Member(root, "uri").get_ptr<const std::string*>();
    std::string path = uri == nullptr ? "" : client::PathOfUri(*uri);
    std::error_code error;
    if (path.find('\0') == std::string::npos && fs::is_directory(path, error)) return path;
  }
  return "";
}

// An editor that starts us outside the project does so in the home, or in a folder of its own.
std::string RepositoryStartedIn() {
  const Project project = ProjectOf(RealPath("."));
  const bool is_home = project.root == RealPath(ExpandHome("~", CurrentEnvironment()));
  return project.is_repository && !is_home ? RealPath(".").native() : "";
}

}  // namespace

void Roots::NoteCapabilities(const Json& capabilities) {
  const absl::MutexLock lock(&mutex_);
  state_ = Member(capabilities, "roots").is_object() ? State::kUnasked : State::kUnsupported;
}

void Roots::NoteChange() {
  const absl::MutexLock lock(&mutex_);
  if (state_ != State::kUnsupported) state_ = State::kUnasked;
  changed_.SignalAll();
}

void Roots::NoteReply(const Json& reply) {
  const absl::MutexLock lock(&mutex_);
  if (state_ != State::kAsked || Member(reply, "id") != QuestionId()) return;
  const Json& roots = Member(Member(reply, "result"), "roots");
  state_ = roots.is_array() ? State::kAnswered : State::kFailed;
  if (roots.is_array()) folder_ = FirstFolder(roots);
  changed_.SignalAll();
}

std::string Roots::Folder() {
  const absl::MutexLock lock(&mutex_);
  if (state_ == State::kUnsupported) return RepositoryStartedIn();
  if (state_ == State::kFailed) state_ = State::kUnasked;
  while (state_ == State::kUnasked || (state_ == State::kAsked && absl::Now() < deadline_)) {
    if (state_ == State::kAsked) {
      changed_.WaitWithDeadline(&mutex_, deadline_);
      continue;
    }
    state_ = State::kAsked;
    deadline_ = absl::Now() + kRootsPatience;
    ++questions_;
    const Json question = {{"jsonrpc", "2.0"}, {"id", QuestionId()}, {"method", "roots/list"}};
    mutex_.Unlock();
    send_(question);
    mutex_.Lock();
  }
  return state_ == State::kAnswered ? folder_ : "";
}

std::string Roots::QuestionId() const { return fmt::format("roots-{}", questions_); }

}  // namespace remora::shim
