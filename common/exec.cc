#include "common/exec.h"

#include <absl/strings/str_cat.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>

namespace remora {
namespace {

std::vector<char*> PointersTo(std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1, nullptr);
  std::ranges::transform(strings, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

}  // namespace

absl::Status ReplaceProcess(std::vector<std::string> command, const Environment& environment) {
  std::vector<std::string> variables;
  for (const auto& [name, value] : environment) variables.push_back(absl::StrCat(name, "=", value));
  std::fflush(nullptr);
  const auto handler = std::signal(SIGPIPE, SIG_DFL);  // An ignored signal would stay so.
  execvpe(command.front().c_str(), PointersTo(command).data(), PointersTo(variables).data());
  absl::Status failure = SystemError("start", command.front());
  std::signal(SIGPIPE, handler);
  return failure;
}

}  // namespace remora
