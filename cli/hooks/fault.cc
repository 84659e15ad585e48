#include "cli/hooks/fault.h"

#include <absl/strings/str_replace.h>
#include <absl/time/clock.h>

#include "cli/base/terminal.h"
#include "common/clock.h"
#include "common/process.h"
#include "common/status.h"
#include "common/utf8.h"

namespace remora::cli::hooks {
namespace {

namespace fs = std::filesystem;

constexpr const char* kFileName = "hook-fault";
constexpr size_t kLongestCause = 1000;

}  // namespace

absl::Status NoteFault(const fs::path& home, std::string_view host, std::string_view cause) {
  const std::string text = absl::StrReplaceAll(Printable(cause), {{"\n", " "}, {"\t", " "}});
  const std::string line =
      fmt::format("{}\t{}\t{}\n", FormatTimestamp(absl::Now()), host, utf8::Prefix(text, kLongestCause));
  RETURN_IF_ERROR(CreatePrivateFolders(home));
  // Not an AtomicFile: this runs at the deadline, and cannot wait for the disk.
  const fs::path draft = home / fmt::format(".{}.{:016x}", kFileName, RandomBits());
  ASSIGN_OR_RETURN(const File file, File::Open(draft, File::Mode::kAppend));
  absl::Status status = file.Write(line);
  std::error_code error;
  if (status.ok()) fs::rename(draft, home / kFileName, error);
  if (error) status = FailedPrecondition("cannot write {}: {}", (home / kFileName).string(), error.message());
  if (!status.ok()) fs::remove(draft, error);
  return status;
}

void ClearFault(const fs::path& home) {
  std::error_code ignored;
  fs::remove(home / kFileName, ignored);
}

}  // namespace remora::cli::hooks
