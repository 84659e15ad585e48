#include "index-service/memory/sourced/drop.h"

#include "common/store/sourced.h"
#include "index-service/memory/changes/removal.h"
#include "index-service/memory/core/input_checks.h"
#include "index-service/memory/sourced/rows.h"
#include "index-service/storage/tables/mark_table.h"
#include "index-service/storage/tables/record_table.h"

namespace remora::sourced {
namespace {

// One that the user has retired or superseded stays, or the next import would bring it back.
bool IsUsersOwn(const storage::Memory& row) {
  if (row.locked) return true;
  return !IsFormer(row) && (!row.traits.live() || row.traits.pinned || row.traits.guard ||
                            row.provenance.host != kSourceWriter);
}

absl::StatusOr<std::vector<RecordRef>> Droppable(storage::Connection& connection, const Origin& origin,
                                                 const std::string& prefix, const std::string& file,
                                                 Dropped& dropped) {
  ASSIGN_OR_RETURN(const std::vector<storage::Memory> rows,
                   storage::MemoriesWithMsgIdFrom(connection, origin.agent, prefix));
  std::vector<RecordRef> refs;
  for (const storage::Memory& row : rows) {
    if (row.project != origin.project || (!file.empty() && PlaceOf(row).file != file)) continue;
    if (!IsUsersOwn(row)) refs.push_back(row.ref());
    if (row.traits.live()) ++(IsUsersOwn(row) ? dropped.kept : dropped.removed);
  }
  return refs;
}

}  // namespace

absl::StatusOr<Dropped> Drop(memory::Core& core, const Origin& origin, const std::string& file,
                             bool dry_run) {
  RETURN_IF_ERROR(memory::RequireAgent(origin.agent));
  RETURN_IF_ERROR(memory::CheckProject(origin.project));
  std::vector<std::string> prefixes = {PrefixOf(kSectionPrefix, origin)};
  // By the first two digits of their hashes, so that no transaction holds the writer for long.
  for (int part = 0; file.empty() && part < 256; ++part)
    prefixes.push_back(fmt::format("{}{:02x}", PrefixOf(kCommitPrefix, origin), part));
  Dropped dropped;
  for (const std::string& prefix : prefixes) {
    ASSIGN_OR_RETURN(const std::vector<RecordRef> refs, core.Read([&](storage::Connection& snapshot) {
      return Droppable(snapshot, origin, prefix, file, dropped);
    }));
    if (dry_run || (refs.empty() && !IsSection(prefix))) continue;
    RETURN_IF_ERROR(core.Write([&](storage::Connection& connection) -> absl::Status {
      ASSIGN_OR_RETURN(const storage::LockedAgent owner, storage::ChangeLog(connection).Lock(origin.agent));
      // Again, since the user may have locked one meanwhile.
      Dropped ignored;
      ASSIGN_OR_RETURN(const auto still, Droppable(connection, origin, prefix, file, ignored));
      for (const RecordRef ref : still)
        RETURN_IF_ERROR(memory::EraseRecord(connection, owner, ref, core.now()));
      return storage::MarkTable(connection, origin.agent)
          .Put(storage::Mark::kSourced, MarkSubject(origin, file), core.now());
    }));
  }
  return dropped;
}

}  // namespace remora::sourced
