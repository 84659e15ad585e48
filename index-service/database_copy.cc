#include "index-service/database_copy.h"

#include <absl/time/clock.h>

#include "index-service/open_store.h"
#include "index-service/storage/sqlite/database.h"
#include "index-service/storage/sqlite/whole_store.h"
#include "index-service/storage/tables/change_log.h"

namespace remora {
namespace {

using storage::Connection;
using storage::Database;

absl::StatusOr<bool> IsEmpty(Database& database) {
  ASSIGN_OR_RETURN(const auto agents,
                   database.Get([](Connection& c) { return storage::ChangeLog(c).Agents(); }));
  return agents.empty();
}

absl::Status MakeRoom(Database& target, bool replace) {
  ASSIGN_OR_RETURN(const bool empty, IsEmpty(target));
  if (empty) return absl::OkStatus();
  if (!replace)
    return FailedPrecondition("{} holds memories; --replace backs them up and replaces them",
                              target.Location());
  return target.CopyTo(target.LocalPath(
      absl::FormatTime(".before-migrate-%Y%m%dT%H%M%E6SZ.bak", absl::Now(), absl::UTCTimeZone())));
}

absl::StatusOr<memory::RecordTotals> Copy(Database& source, Database& target, bool replace) {
  ASSIGN_OR_RETURN(const bool empty, IsEmpty(source));
  if (empty) return FailedPrecondition("{} holds nothing", source.Location());
  return target.Update([&](Connection& into) -> absl::StatusOr<memory::RecordTotals> {
    RETURN_IF_ERROR(into.ExcludeAll());
    RETURN_IF_ERROR(MakeRoom(target, replace));
    RETURN_IF_ERROR(source.Read([&](Connection& from) {
      RETURN_IF_ERROR(storage::ReplaceContents(into, from, storage::Contents::kEverything));
      return storage::RequireSameContents(from, into);
    }));
    RETURN_IF_ERROR(storage::ChangeLog(into).RenewAllEpochs());
    RETURN_IF_ERROR(source.RequireAlone());  // A host that started meanwhile may have written.
    return memory::TotalRecords(into, "");
  });
}

}  // namespace

absl::StatusOr<memory::RecordTotals> Migrate(const Settings& settings, const Migration& migration) {
  if (settings.database_url.empty())
    return InvalidArgument("set REMORA_DATABASE_URL to the PostgreSQL database");
  ASSIGN_OR_RETURN(const StorePaths paths, LocateStore(settings.db_path));
  if (migration.to_postgres && !IdentifyFile(paths.database))
    return NotFound("there is no store at {}", paths.database.string());
  ASSIGN_OR_RETURN(const File lock, LockStore(paths));
  ASSIGN_OR_RETURN(const auto postgres, OpenPostgresStore(settings, paths));
  RETURN_IF_ERROR(postgres->RequireAlone());
  ASSIGN_OR_RETURN(const auto sqlite, storage::OpenSqliteDatabase(paths.database));
  return migration.to_postgres ? Copy(*sqlite, *postgres, migration.replace)
                               : Copy(*postgres, *sqlite, migration.replace);
}

}  // namespace remora
