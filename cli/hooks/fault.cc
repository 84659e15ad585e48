#include "cli/hooks/fault.h"

#include <absl/strings/str_replace.h>
#include <absl/time/clock.h>

#include "cli/base/local_files.h"
#include "cli/base/terminal.h"
#include "common/clock.h"
#include "common/status.h"
#include "common/utf8.h"

namespace remora::cli::hooks {
namespace {

namespace fs = std::filesystem;

constexpr const char* kFileName = "hook-fault";
constexpr size_t kLongestCause = 1000;

}  // namespace

absl::Status NoteFault(const fs::path& home, std::string_view editor, std::string_view cause) {
  const std::string text = absl::StrReplaceAll(Printable(cause), {{"\n", " "}, {"\t", " "}});
  const std::string line =
      fmt::format("{}\t{}\t{}\n", FormatTimestamp(absl::Now()), editor, utf8::Prefix(text, kLongestCause));
  return WritePrivateFileUnsynced(home / kFileName, line);
}

void ClearFault(const fs::path& home) {
  std::error_code ignored;
  fs::remove(home / kFileName, ignored);
}

}  // namespace remora::cli::hooks
