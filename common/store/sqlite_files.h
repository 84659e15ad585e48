// SQLite databases as plain files. Nothing here opens one through SQLite, which would write beside it.
// Closing a file drops the process's POSIX locks on it, so never read a database that this process has open.
#pragma once

#include <absl/functional/function_ref.h>
#include <absl/status/status.h>

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace remora {

inline constexpr int64_t kApplicationId = 0x524D5241;  // "RMRA"

enum class DatabaseKind : uint8_t {
  kNone,  // Missing, unreadable, or not a database.
  kStore,
  kBackup,  // A backup of a store, which no service has open.
  kCPersona,
  kOther,
};

DatabaseKind ClassifyDatabase(const std::filesystem::path& path);

// Whether the file is shorter than a database's header, or than its header says.
bool IsCutShort(const std::filesystem::path& path);

// Changes whenever the database, or its write-ahead log, is written. Empty if there is no such file.
std::string DatabaseStamp(const std::filesystem::path& path);

struct DatabaseChunk {
  // The numbers are those of v1::FileChunk::Part.
  enum class Part : uint8_t { kDatabase = 0, kLog = 1, kSidecar = 2 };

  Part part = Part::kDatabase;
  bool first = false;  // The first chunk of that file. Discard any earlier chunks of it.
  std::string_view data;
};

// The path of `part`, for the database at `path`.
std::filesystem::path PartPath(const std::filesystem::path& path, DatabaseChunk::Part part);

// Reads a database, its log and CPersona's calibration sidecar. It may restart a file; the last copies of
// the three are consistent even while another process writes. A missing log or sidecar comes as an empty one.
absl::Status CopyDatabase(const std::filesystem::path& path,
                          absl::FunctionRef<absl::Status(const DatabaseChunk&)> take);

}  // namespace remora
