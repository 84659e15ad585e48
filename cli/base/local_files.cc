#include "cli/base/local_files.h"

#include "common/os/file.h"
#include "common/status.h"

namespace remora::cli {

namespace fs = std::filesystem;

fs::path ConfiguredFolder(const Environment& environment, std::string_view variable,
                          const std::string& fallback) {
  const auto set = environment.find(variable);
  return ExpandHome(set == environment.end() || set->second.empty() ? fallback : set->second, environment);
}

absl::Status WritePrivateFile(const fs::path& path, std::string_view bytes) {
  RETURN_IF_ERROR(CreatePrivateFolders(path.parent_path()));
  ASSIGN_OR_RETURN(AtomicFile file, AtomicFile::Create(path));
  RETURN_IF_ERROR(file.Write(bytes));
  return file.Commit();
}

absl::Status WritePrivateFileUnsynced(const fs::path& path, std::string_view bytes) {
  RETURN_IF_ERROR(CreatePrivateFolders(path.parent_path()));
  const fs::path draft = path.parent_path() / fmt::format(".draft-{:016x}", RandomBits());
  ASSIGN_OR_RETURN(const File file, File::Open(draft, File::Mode::kAppend));
  absl::Status status = file.Write(bytes);
  std::error_code error;
  if (status.ok()) fs::rename(draft, path, error);
  if (error) status = FailedPrecondition("cannot write {}: {}", path.string(), error.message());
  if (!status.ok()) fs::remove(draft, error);
  return status;
}

}  // namespace remora::cli
