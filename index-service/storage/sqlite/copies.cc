#include "index-service/storage/sqlite/copies.h"

#include <absl/strings/str_replace.h>

#include "common/os/file.h"
#include "common/os/process.h"
#include "index-service/storage/sqlite/migrate.h"
#include "index-service/storage/sqlite/schema.h"
#include "index-service/storage/sqlite/whole_store.h"

namespace remora::storage {
namespace {

namespace fs = std::filesystem;

std::string StagingPrefix(const fs::path& store) { return store.native() + ".staged-"; }

absl::Status CheckIntegrity(Connection& connection) {
  ASSIGN_OR_RETURN(const auto first, connection.First("PRAGMA integrity_check(1)", {},
                                                      [](const Row& row) { return row.Text(0); }));
  const std::string verdict = first.value_or("");
  return verdict == "ok" ? absl::OkStatus() : DataLoss("the file is damaged: {}", verdict);
}

}  // namespace

StagedDatabase::StagedDatabase(const fs::path& store)
    : folder_(fmt::format("{}{:016x}", StagingPrefix(store), RandomBits())) {}

StagedDatabase::~StagedDatabase() {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

void StagedDatabase::RemoveLeftovers(const fs::path& store) {
  std::error_code error;
  for (fs::directory_iterator entry(store.parent_path(), error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    if (entry->path().native().starts_with(StagingPrefix(store))) fs::remove_all(entry->path(), error);
  }
}

absl::Status StagedDatabase::Append(const DatabaseChunk& chunk) const {
  const fs::path target = PartPath(path(), chunk.part);
  if (chunk.first) {
    RETURN_IF_ERROR(CreatePrivateFolders(folder_));
    std::error_code ignored;
    fs::remove(target, ignored);
  }
  ASSIGN_OR_RETURN(const File file, File::Open(target, File::Mode::kAppend));
  return file.Write(chunk.data);
}

absl::Status StagedDatabase::Fill(absl::FunctionRef<absl::Status(const std::filesystem::path&)> write) const {
  RETURN_IF_ERROR(CreatePrivateFolders(folder_));
  return write(path());
}

absl::StatusOr<std::unique_ptr<Connection>> StagedDatabase::OpenToRead() const {
  ASSIGN_OR_RETURN(auto connection, SqliteConnection::Open(path(), SqliteConnection::Mode::kReadOnly));
  RETURN_IF_ERROR(connection->RunScript("PRAGMA trusted_schema = OFF; PRAGMA cell_size_check = ON"));
  return connection;
}

absl::StatusOr<std::unique_ptr<Connection>> StagedDatabase::OpenBackup() const {
  const DatabaseKind kind = ClassifyDatabase(path());
  if (kind != DatabaseKind::kBackup && kind != DatabaseKind::kStore)
    return InvalidArgument(
        "the file is not a Remora backup; `remora import` reads exports and CPersona's databases");
  {
    ASSIGN_OR_RETURN(const auto connection, OpenToRead());
    RETURN_IF_ERROR(CheckIntegrity(*connection));
    ASSIGN_OR_RETURN(const int64_t version, connection->Number("PRAGMA user_version"));
    if (version == 0) return InvalidArgument("the file holds no store");
  }
  return OpenAndMigrate(path(), SqliteMigrations());
}

absl::Status StagedDatabase::BlameSender(const absl::Status& status) const {
  if (status.ok() || absl::IsResourceExhausted(status)) return status;
  return absl::InvalidArgumentError(absl::StrReplaceAll(status.message(), {{path().native(), "the file"}}));
}

absl::Status WriteBackup(Connection& source, const fs::path& target) {
  ASSIGN_OR_RETURN(AtomicFile file, AtomicFile::Create(target));
  ASSIGN_OR_RETURN(auto copy, OpenAndMigrate(file.draft(), SqliteMigrations()));
  // Committing the file syncs it, and a failure discards it.
  RETURN_IF_ERROR(copy->RunScript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN"));
  RETURN_IF_ERROR(ReplaceContents(*copy, source, Contents::kEverything));
  RETURN_IF_ERROR(copy->RunScript("COMMIT"));
  copy.reset();
  return file.Commit();
}

absl::Status CopyStore(const fs::path& store, const fs::path& target) {
  ASSIGN_OR_RETURN(const auto reader, SqliteConnection::Open(store, SqliteConnection::Mode::kReadOnly));
  ASSIGN_OR_RETURN(AtomicFile copy, AtomicFile::Create(target));
  RETURN_IF_ERROR(reader->Run("VACUUM INTO $1", {copy.draft().native()}));
  return copy.Commit();
}

}  // namespace remora::storage
