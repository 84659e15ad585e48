#include "common/os/regular_file.h"

#include <system_error>

#include "common/status.h"

namespace remora {

namespace fs = std::filesystem;

absl::StatusOr<File> OpenRegularFile(const fs::path& path) {
  std::error_code error;
  if (fs::exists(path, error) && !fs::is_regular_file(path, error))
    return InvalidArgument("{} is not a regular file", path.string());
  return File::Open(path, File::Mode::kRead);
}

int64_t SizeOnDisk(const fs::path& path) {
  std::error_code error;
  const uintmax_t size = fs::file_size(path, error);
  return error ? 0 : static_cast<int64_t>(size);
}

}  // namespace remora
