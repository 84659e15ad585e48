// The work of one import or merge. importer.cc takes the records; importer_links.cc, what points at them;
// importer_changes.cc, what has been edited or erased on either side.
#pragma once

#include <map>
#include <set>

#include "index-service/memory/changes/erased.h"
#include "index-service/memory/transfer/import.h"
#include "index-service/storage/sqlite/scratch_map.h"

namespace remora::memory {

// Runs inside a write transaction or, for a dry run, on a snapshot. Both make the same decisions: a dry run
// notes in its scratch map what it would have written.
class Importer {
 public:
  Importer(Core& core, storage::Connection& connection, const ImportOptions& options,
           storage::ScratchMap scratch)
      : core_(core),
        connection_(connection),
        options_(options),
        now_(core.now()),
        scratch_(std::move(scratch)) {}

  absl::StatusOr<ImportReport> Run(RecordSource source);

  // After Run, if the policy `lists_copied`: the originals of the records that were copied.
  absl::Status ForEachCopied(absl::FunctionRef<absl::Status(RecordRef)> visit);

 private:
  // The key spaces of the scratch map.
  enum Space : uint8_t { kNewIds, kDryRunKeys, kCopied, kFolders, kMembers, kSuccessions };
  // The id and the agent that a record or an entity of the file has in this store.
  using NewId = storage::ScratchMap::Entry;

  struct Count {
    std::optional<int64_t> stated;
    int64_t seen = 0;
  };
  // The record that makes another a duplicate.
  struct StoredDuplicate {
    int64_t id = 0;
    bool same_text = true;
    bool from_this_import = false;
  };

  absl::Status Take(const Header& header);
  absl::Status Take(const Unreadable& line);
  absl::Status Take(const Preference& preference);
  absl::Status Take(WithVector<storage::Memory>& line);
  absl::Status Take(WithVector<storage::Episode>& line);
  absl::Status Take(storage::Profile& profile);
  absl::Status Take(storage::Entity& entity);
  absl::Status Take(storage::Mention& mention);
  absl::Status Take(storage::Relation& relation);
  absl::Status Take(const Folder& folder);
  absl::Status Take(const FolderMember& member);
  absl::Status Take(OwnedTombstone& line);
  absl::Status Take(storage::Alias& alias);

  // What an agent has erased, and what this import adds to that.
  struct Erasures {
    Erased known;
    std::vector<storage::Tombstone> added;
    std::set<std::string> stale_digests;  // By conversation.
    std::map<std::string, std::string> aliases;
  };
  absl::StatusOr<Erasures*> ErasuresOf(const std::string& agent);
  // Gives the record its uid and its project's present id, and takes out what was erased. False if that is
  // all.
  template <typename Kind>
  absl::StatusOr<bool> Admit(WithVector<Kind>& line);
  // The stored record that is the same one, however either has changed.
  template <typename Kind>
  absl::StatusOr<std::optional<Kind>> FindSameRecord(const Kind& record);
  absl::Status NoteEdit(const storage::Memory& stored, WithVector<storage::Memory>& line);
  // Both change stored text, so they wait until the bulk insertion has ended.
  absl::Status ApplyEdits();
  absl::Status ApplyErasures();

  bool TakeOwner(std::string& agent);
  bool TakeText(std::string& text);
  template <typename Kind>
  absl::Status TakeRecord(WithVector<Kind>& line, ImportReport::Tally& tally, const std::string& old_agent);
  template <typename Kind>
  absl::StatusOr<std::optional<StoredDuplicate>> FindStoredDuplicate(const Kind& record);
  template <typename Kind>
  absl::Status Skip(const Kind& record, const StoredDuplicate& duplicate);
  absl::Status CopySupersession(const storage::Memory& line, int64_t id);
  template <typename Kind>
  absl::Status Insert(WithVector<Kind>& line, const std::string& old_agent);
  absl::Status SaveImportedVector(const storage::LockedAgent& agent, RecordRef record, size_t wanted,
                                  std::string_view bytes, const std::string& label);
  void ReportAnomalies(const storage::Record& record, std::string_view text);
  // Returns whether it lies in the future.
  bool NoteTime(std::string_view field, std::string_view time);

  void CompleteDeclaration(storage::Declaration& declared) const;
  absl::Status SetNewId(storage::Node old, const NewId& new_id);
  absl::StatusOr<std::optional<NewId>> FindNewId(storage::Node old);
  // Gives `node` its new id, if it has arrived and is `agent`'s.
  absl::StatusOr<bool> Remap(storage::Node& node, const std::string& agent);
  absl::StatusOr<std::optional<std::string>> FolderPath(int64_t folder);
  absl::Status FileMembers();
  // A successor usually comes later in the file, so the links are made at the end.
  absl::Status NoteSuccessor(int64_t memory, int64_t old_successor);
  absl::Status LinkSuccessors();
  absl::Status File(const NewId& new_id, RecordKind kind, const std::string& path);

  absl::StatusOr<const storage::LockedAgent*> Lock(const std::string& agent);
  // Says what kind of record is at hand, and counts it.
  void BeginRecord(std::string_view what);
  // Notes it, and lets the import go on.
  void Problem(std::string_view problem);
  absl::Status CheckCounts() const;

  Core& core_;
  storage::Connection& connection_;
  const ImportOptions& options_;
  const ImportPolicy policy_ = options_.policy;
  const absl::Time now_;
  storage::ScratchMap scratch_;
  ImportReport report_;

  int64_t place_ = 0;
  std::string_view what_;
  // Files that were joined end to end have several headers, and each starts its ids afresh.
  int64_t section_ = 0;
  int64_t unlisted_problems_ = 0;
  std::map<std::string_view, Count> counts_;
  std::map<RecordKind, int64_t> first_ids_;  // Of what this import has inserted.
  std::map<std::string, storage::LockedAgent> agents_;
  std::map<std::string, Erasures> erasures_;
  bool has_own_uid_ = false;                              // The line at hand does.
  std::map<int64_t, WithVector<storage::Memory>> edits_;  // As the stored memories are to be.
  std::map<std::tuple<std::string, size_t, std::string>, storage::ModelId> models_;
  std::map<std::pair<std::string, std::string>, storage::Profile> dry_run_profiles_;
};

// Runs `work` once in a write transaction, or on a snapshot if `options` asks for a dry run.
template <typename Result>
absl::StatusOr<Result> WithImporter(
    Core& core, const Call& call, const ImportOptions& options,
    absl::FunctionRef<absl::StatusOr<Result>(storage::Connection&, Importer&)> work) {
  const auto run = [&](storage::Connection& connection) -> absl::StatusOr<Result> {
    ASSIGN_OR_RETURN(storage::ScratchMap scratch, storage::ScratchMap::Create());
    Importer importer(core, connection, options, std::move(scratch));
    return work(connection, importer);
  };
  if (!options.dry_run) return core.WriteOnce(call, run);
  // Through a receipt as well, so that its problems are split into the same lines as a real run's.
  ASSIGN_OR_RETURN(Result result, core.Read(run));
  return storage::FromReceipt<Result>(storage::ToReceipt(std::move(result)));
}

}  // namespace remora::memory
