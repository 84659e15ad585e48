#include "index-service/memory/cpersona/takeover.h"

#include <spdlog/spdlog.h>

#include "index-service/memory/cpersona/reader.h"
#include "index-service/storage/tables/store_info.h"

namespace remora::cpersona {
namespace {

using storage::Connection;
using storage::StoreInfo;

constexpr std::string_view kPath = "original.path";
constexpr std::string_view kStamp = "original.stamp";
constexpr std::string_view kProblemsAt = "original.problems_at";
// How long clients are told that the import had something to report.
constexpr absl::Duration kProblemsNotice = absl::Hours(24);

absl::Status ImportOriginal(memory::Core& core, const StorePaths& paths) {
  const std::string stamp = DatabaseStamp(paths.original);
  const storage::StagedDatabase staged(paths.database);
  RETURN_IF_ERROR(
      CopyDatabase(paths.original, [&](const DatabaseChunk& chunk) { return staged.Append(chunk); }));
  const memory::ImportOptions options{
      .policy = memory::kFromDatabase,
      .before_commit = [&](Connection& connection) { return StoreInfo(connection).Put(kStamp, stamp); }};
  ASSIGN_OR_RETURN(const memory::ImportReport report,
                   memory::Import(core, {}, options, [&](memory::RecordSink sink) {
                     return ReadDatabase(staged, sink, [](double /*share*/) {});
                   }));
  spdlog::info("imported {} memories and {} episodes from {}", report.memories.imported,
               report.episodes.imported, paths.original.string());
  for (const std::string& problem : report.problems) spdlog::warn("{}: {}", paths.original.string(), problem);
  if (report.problems.empty()) return absl::OkStatus();
  return core.Write([&](Connection& connection) {
    return StoreInfo(connection).Put(kProblemsAt, FormatTimestamp(core.now()));
  });
}

}  // namespace

absl::Status TakeOver(memory::Core& core, const StorePaths& paths) {
  if (paths.original.empty()) return absl::OkStatus();
  const auto look = [&](Connection& connection) -> absl::StatusOr<std::optional<std::string>> {
    RETURN_IF_ERROR(
        StoreInfo(connection).Put(kPath, paths.original.native()));  // Their folder may have moved.
    return StoreInfo(connection).Find(kStamp);
  };
  ASSIGN_OR_RETURN(const std::optional<std::string> stamp, core.Write(look));
  if (stamp || ClassifyDatabase(paths.original) != DatabaseKind::kCPersona) return absl::OkStatus();
  return Annotate(ImportOriginal(core, paths), fmt::format("cannot import {}", paths.original.string()));
}

absl::Status NoteImported(Connection& connection, const std::string& stamp) {
  StoreInfo info(connection);
  ASSIGN_OR_RETURN(const std::optional<std::string> path, info.Find(kPath));
  return path && DatabaseStamp(*path) == stamp ? info.Put(kStamp, stamp) : absl::OkStatus();
}

absl::StatusOr<std::string> OriginalNotice(memory::Core& core) {
  return core.Read([&](Connection& connection) -> absl::StatusOr<std::string> {
    StoreInfo info(connection);
    ASSIGN_OR_RETURN(const std::optional<std::string> path, info.Find(kPath));
    if (!path) return "";
    ASSIGN_OR_RETURN(const std::optional<std::string> stamp, info.Find(kStamp));
    if (const std::string current = DatabaseStamp(*path); !current.empty() && current != stamp) {
      return fmt::format(
          "CPersona's database {0} has changed since Remora imported it. `remora import {0}` adds what is "
          "new there, and brings back what was deleted only here.",
          *path);
    }
    ASSIGN_OR_RETURN(const std::optional<std::string> problems_at, info.Find(kProblemsAt));
    if (ParseTimestamp(problems_at.value_or("")) < core.now() - kProblemsNotice) return "";
    return fmt::format(
        "Some rows of CPersona's database {} were odd, or could not be imported. The service's log lists "
        "them; `remora status` says where it is.",
        *path);
  });
}

}  // namespace remora::cpersona
