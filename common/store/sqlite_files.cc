#include "common/store/sqlite_files.h"

#include "common/os/file.h"
#include "common/status.h"

namespace remora {
namespace {

namespace fs = std::filesystem;
using Part = DatabaseChunk::Part;

// From SQLite's file format.
constexpr std::string_view kMagic("SQLite format 3\0", 16);
constexpr size_t kHeaderBytes = 100;
constexpr size_t kPageSizeAt = 16;
constexpr size_t kJournalKindAt = 18;
constexpr char kWriteAhead = 2;
constexpr size_t kPageCountAt = 28;
constexpr size_t kApplicationIdAt = 68;
constexpr size_t kLogHeaderBytes = 32;

// A table that every version of CPersona makes.
constexpr std::string_view kCPersonaMark = "pending_memory_tasks";
constexpr size_t kChunkBytes = size_t{256} << 10U;
constexpr int kMostCopies = 5;

std::string ReadSome(const File& file, size_t size) {
  std::string bytes(size, '\0');
  bytes.resize(file.Read(bytes.data(), size).value_or(0));
  return bytes;
}

std::string Head(const fs::path& path, size_t size) {
  const absl::StatusOr<File> file = OpenRegularFile(path);
  return file.ok() ? ReadSome(*file, size) : "";
}

int64_t BigEndian(std::string_view bytes) {
  uint32_t number = 0;
  for (const char byte : bytes) number = number << 8U | static_cast<unsigned char>(byte);
  return number;
}

bool Holds(const fs::path& path, std::string_view mark) {
  const absl::StatusOr<File> file = OpenRegularFile(path);
  if (!file.ok()) return false;
  for (std::string window; window.find(mark) == std::string::npos;) {
    const std::string more = ReadSome(*file, kChunkBytes);
    if (more.empty()) return false;
    window.erase(0, window.size() - std::min(window.size(), mark.size()));
    window += more;
  }
  return true;
}

// SQLite keeps the log beside the file that a link leads to.
fs::path Resolved(const fs::path& path) {
  std::error_code error;
  const fs::path real = fs::canonical(path, error);
  return error ? path : real;
}

std::string FileStamp(const fs::path& path) {
  const int64_t size = SizeOnDisk(path);
  if (size == 0) return "";
  std::error_code error;
  return fmt::format("{}@{};", size, fs::last_write_time(path, error).time_since_epoch().count());
}

// While the log keeps its header, it only grows, and holds every page that a checkpoint writes to the
// database. So a copy of the database, then of the log, is sound if this is the same before and after.
std::string Generation(const fs::path& path) {
  const std::string header = Head(PartPath(path, Part::kLog), kLogHeaderBytes);
  return header.empty() ? FileStamp(path) : header;
}

absl::Status CopyPart(const fs::path& path, Part part,
                      absl::FunctionRef<absl::Status(const DatabaseChunk&)> take) {
  const absl::StatusOr<File> file = OpenRegularFile(PartPath(path, part));
  if (part != Part::kDatabase && absl::IsNotFound(file.status())) return take({.part = part, .first = true});
  RETURN_IF_ERROR(file.status());
  std::string buffer(kChunkBytes, '\0');
  for (bool first = true;; first = false) {
    ASSIGN_OR_RETURN(const size_t count, file->Read(buffer.data(), buffer.size()));
    RETURN_IF_ERROR(take({.part = part, .first = first, .data = {buffer.data(), count}}));
    if (count == 0) return absl::OkStatus();
  }
}

}  // namespace

fs::path PartPath(const fs::path& path, Part part) {
  if (part == Part::kDatabase) return path;
  return path.native() + (part == Part::kLog ? "-wal" : ".calibration.json");
}

DatabaseKind ClassifyDatabase(const fs::path& path) {
  const std::string header = Head(path, kHeaderBytes);
  if (header.size() < kHeaderBytes || !header.starts_with(kMagic)) return DatabaseKind::kNone;
  const int64_t application = BigEndian(header.substr(kApplicationIdAt, 4));
  if (application == kApplicationId)
    return header[kJournalKindAt] == kWriteAhead ? DatabaseKind::kStore : DatabaseKind::kBackup;
  // Until its first checkpoint, a database has even its schema only in the log.
  const bool marked = application == 0 && (Holds(path, kCPersonaMark) ||
                                           Holds(PartPath(Resolved(path), Part::kLog), kCPersonaMark));
  return marked ? DatabaseKind::kCPersona : DatabaseKind::kOther;
}

bool IsCutShort(const fs::path& path) {
  const std::string header = Head(path, kHeaderBytes);
  return header.size() < kHeaderBytes || SizeOnDisk(path) < BigEndian(header.substr(kPageSizeAt, 2)) *
                                                                BigEndian(header.substr(kPageCountAt, 4));
}

std::string DatabaseStamp(const fs::path& path) {
  return FileStamp(path) + FileStamp(PartPath(Resolved(path), Part::kLog));
}

absl::Status CopyDatabase(const fs::path& path, absl::FunctionRef<absl::Status(const DatabaseChunk&)> take) {
  const fs::path real = Resolved(path);
  RETURN_IF_ERROR(CopyPart(IdentifyFile(PartPath(path, Part::kSidecar)) ? path : real, Part::kSidecar, take));
  for (int copies = 0; copies < kMostCopies; ++copies) {
    const std::string before = Generation(real);
    RETURN_IF_ERROR(CopyPart(real, Part::kDatabase, take));
    RETURN_IF_ERROR(CopyPart(real, Part::kLog, take));
    if (Generation(real) == before) return absl::OkStatus();
  }
  return FailedPrecondition("{} keeps changing; stop the program that writes it, and try again",
                            path.string());
}

}  // namespace remora
