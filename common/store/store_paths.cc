#include "common/store/store_paths.h"

#include "common/hash.h"
#include "common/os/file.h"
#include "common/os/process.h"
#include "common/status.h"
#include "common/store/sqlite_files.h"

namespace remora {

namespace fs = std::filesystem;

absl::StatusOr<StorePaths> LocateStore(const fs::path& database) {
  std::error_code error;
  fs::path real = fs::weakly_canonical(database, error);
  // A link to a store that does not exist yet must name the same store before and after.
  for (std::error_code ignored; !error && fs::is_symlink(real, ignored);) {
    real = fs::weakly_canonical(real.parent_path() / fs::read_symlink(real, ignored), error);
  }
  if (error)
    return FailedPrecondition("cannot resolve the store's path {}: {}", database.string(), error.message());
  if (fs::is_directory(real, error)) {
    return InvalidArgument("the store's path {} is a folder; name a file in it", real.string());
  }
  fs::path original;
  const DatabaseKind kind = ClassifyDatabase(real);
  const fs::path successor = real.string() + ".remora";
  if (kind == DatabaseKind::kCPersona || (kind != DatabaseKind::kStore && IdentifyFile(successor)))
    original = std::exchange(real, successor);
  return StorePaths{
      .database = real,
      .lock = real.string() + ".lock",
      .socket = real.string() + ".run/service.sock",
      .spare_socket = fmt::format("/tmp/remora-{}/{}.sock", UserId(), HexHash(real.native())),
      .start_lock = real.string() + ".start",
      .original = original,
  };
}

}  // namespace remora
