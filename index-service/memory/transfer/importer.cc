#include "index-service/memory/transfer/importer.h"

#include <algorithm>
#include <cmath>

#include "common/hash.h"
#include "common/utf8.h"
#include "index-service/memory/changes/undo.h"
#include "index-service/memory/core/input_checks.h"
#include "index-service/memory/core/owned_record.h"
#include "index-service/memory/core/source_and_metadata.h"
#include "index-service/storage/engine.h"
#include "index-service/storage/tables/agent_settings.h"
#include "index-service/storage/tables/profile_table.h"
#include "index-service/storage/tables/record_text.h"
#include "index-service/storage/tables/version_table.h"
#include "index-service/tasks/task_kinds.h"

namespace remora::memory {
namespace {

using storage::Connection;
using storage::Episode;
using storage::LockedAgent;
using storage::Memory;

constexpr size_t kMostProblems = 100;
// Gets the rows whose agent id is one that no tool would accept.
constexpr std::string_view kUnnamedAgent = "unnamed";

// Nullopt unless `bytes` are finite floats, not all zero.
std::optional<storage::Vector> UnitVector(std::string_view bytes) {
  storage::Vector vector = storage::VectorFromBytes(bytes);
  double squares = 0;
  for (const double value : vector) squares += value * value;
  if (bytes.size() % sizeof(float) != 0 || !std::isnormal(squares)) return std::nullopt;
  if (std::abs(squares - 1) > 1e-4) {  // Otherwise it stays as it is, so that a round trip changes no bit.
    for (float& value : vector) value = static_cast<float>(value / std::sqrt(squares));
  }
  return vector;
}

std::string Hashed(std::string_view text) { return fmt::format("{:x}/{}", StableHash(text), text.size()); }

// What tells apart records that have one text. One summary can describe many conversations, and a database
// holds each of them once.
std::string ContextKey(const Episode& episode, const ImportPolicy& policy) {
  if (!policy.compares_episode_times) return episode.conversation;
  return fmt::format("{}|{}|{}", episode.created_at, episode.start_time.value_or(""),
                     episode.end_time.value_or(""));
}

// A value may have gone from 4 to 9 and back, and "yes" is said in every conversation.
std::string ContextKey(const Memory& memory, const ImportPolicy& /*policy*/) {
  if (memory.traits.tier == Tier::kCurated && memory.traits.validity == Validity()) return "";
  return fmt::format("{}|{}|{}", memory.msg_id, memory.timestamp, memory.created_at);
}

// Recognises a stored row in an earlier export of it, so that it is not added again even if it has changed
// since.
bool IsSameRow(const Memory& stored, const Memory& line) {
  return !line.timestamp.empty() && stored.timestamp == line.timestamp &&
         stored.created_at == line.created_at && stored.msg_id == line.msg_id;
}
bool IsSameRow(const Episode& /*stored*/, const Episode& /*line*/) { return false; }

// A record is a duplicate of one that shares either of these two keys.
template <typename Kind>
std::string TextKey(const Kind& record, const ImportPolicy& policy) {
  return Hashed(fmt::format("{} {} {} {} {} {}", Hashed(ContextKey(record, policy)),
                            storage::TableOf(Kind::kKind), Hashed(record.agent), Hashed(record.project),
                            Hashed(record.channel), BodyOf(record)));
}
std::string MsgIdKey(const Memory& memory) {
  return Hashed(fmt::format("id {} {} {}", Hashed(memory.agent), Hashed(memory.project), memory.msg_id));
}

}  // namespace

absl::StatusOr<ImportReport> Importer::Run(RecordSource source) {
  const auto take_all = [&] {
    return source([this](int64_t place, TransferRecord record) {
      place_ = place;
      return std::visit([this](auto& alternative) { return Take(alternative); }, record);
    });
  };
  RETURN_IF_ERROR(options_.dry_run ? take_all() : connection_.engine().InsertInBulk(connection_, take_all));
  RETURN_IF_ERROR(CheckCounts());
  RETURN_IF_ERROR(ApplyEdits());
  RETURN_IF_ERROR(FileMembers());
  RETURN_IF_ERROR(LinkSuccessors());
  RETURN_IF_ERROR(ApplyErasures());
  if (unlisted_problems_ > 0) report_.problems.push_back(fmt::format("and {} more", unlisted_problems_));
  return report_;
}

absl::Status Importer::ForEachCopied(absl::FunctionRef<absl::Status(RecordRef)> visit) {
  return scratch_.ForEach(kCopied, [&](const auto& entry) { return visit(ReadRef(entry.text)); });
}

absl::Status Importer::Take(const Header& header) {
  ++section_;
  const std::map<std::string_view, std::optional<int64_t>> stated_counts = {
      {"memory", header.memories},  {"episode", header.episodes},
      {"profile", header.profiles}, {"entity", header.entities},
      {"mention", header.mentions}, {"relation", header.relations},
      {"folder", header.folders},   {"folder_member", header.folder_members}};
  for (const auto& [what, stated] : stated_counts) {
    Count& count = counts_[what];
    if (stated) count.stated = count.stated.value_or(count.seen) + std::clamp<int64_t>(*stated, 0, INT32_MAX);
  }
  return absl::OkStatus();
}

absl::Status Importer::Take(const Unreadable& line) {
  what_ = "";
  Problem(line.problem);
  return absl::OkStatus();
}

absl::Status Importer::Take(const Preference& preference) {
  const std::string& agent = options_.target_agent.empty() ? preference.agent : options_.target_agent;
  if (options_.dry_run || !RequireAgent(agent).ok()) return absl::OkStatus();
  storage::AgentSettings settings(connection_);
  ASSIGN_OR_RETURN(const auto chosen, settings.Find(agent, storage::kBetaSetting));
  return chosen ? absl::OkStatus()
                : settings.Put(agent, storage::kBetaSetting, fmt::format("{}", preference.beta));
}

absl::Status Importer::Take(WithVector<Memory>& line) {
  BeginRecord("memory");
  Memory& memory = line.record;
  const std::string old_agent = memory.agent;
  if (!TakeOwner(memory.agent)) return absl::OkStatus();
  if (const absl::Status status = CleanLabels(memory.traits); !status.ok()) {
    Problem(
        fmt::format("{}, so the memory was kept without its kind, tags, files and when", Message(status)));
    memory.traits.kind = memory.traits.when = "";
    memory.traits.tags = memory.traits.files = {};
  }
  if (memory.traits.guard && (!options_.brings_guards || memory.traits.tier != Tier::kCurated)) {
    Problem("only the user makes a guard, so this is none; `remora guard` makes it one");
    memory.traits.guard = false;
  }
  if (!CheckValidity(memory.traits.validity).ok())
    Problem("valid_until is not later than valid_from, and was kept as it is");
  const bool verbatim = memory.traits.tier == Tier::kTurn && !memory.content.empty();
  if (verbatim || TakeText(memory.content)) return TakeRecord(line, report_.memories, old_agent);
  ++report_.memories.skipped;
  return absl::OkStatus();
}

absl::Status Importer::Take(WithVector<Episode>& line) {
  BeginRecord("episode");
  Episode& episode = line.record;
  const std::string old_agent = episode.agent;
  if (episode.summary.empty()) {
    Problem("the episode has no summary, and was left out");
    return absl::OkStatus();
  }
  if (!TakeOwner(episode.agent)) return absl::OkStatus();
  if (TakeText(episode.summary)) return TakeRecord(line, report_.episodes, old_agent);
  ++report_.episodes.skipped;
  return absl::OkStatus();
}

absl::Status Importer::Take(storage::Profile& profile) {
  BeginRecord("profile");
  if (!TakeOwner(profile.agent)) return absl::OkStatus();
  if (policy_.sanitises) profile.content = Sanitise(profile.content);
  if (profile.content.empty()) {
    Problem("the profile is empty");
    return absl::OkStatus();
  }
  ASSIGN_OR_RETURN(const Erasures* const erasures, ErasuresOf(profile.agent));
  const absl::Time written = ParseTimestamp(profile.updated_at).value_or(absl::InfinitePast());
  if (erasures->known.CutSentences(profile.content, profile.project, written) && profile.content.empty()) {
    ++report_.profiles.skipped;
    return absl::OkStatus();
  }
  if (profile.updated_at.empty()) profile.updated_at = FormatRowTime(now_);
  storage::ProfileTable profiles(connection_);
  ASSIGN_OR_RETURN(std::optional<storage::Profile> stored, profiles.Find(profile.agent, profile.user));
  const std::pair key(profile.agent, profile.user);
  if (dry_run_profiles_.contains(key)) stored = dry_run_profiles_[key];
  const bool differs = stored && stored->content != profile.content;
  if (stored && (policy_.keeps_stored_profile ||
                 ParseTimestamp(stored->updated_at) > ParseTimestamp(profile.updated_at))) {
    ++report_.profiles.skipped;
    if (differs) Problem("the stored profile is newer, and was kept");
    return absl::OkStatus();
  }
  ++report_.profiles.imported;
  if (differs && policy_.reports_lost_rows) Problem("it replaces another profile of its agent");
  NoteTime("updated_at", profile.updated_at);
  if (std::cmp_greater(utf8::Length(profile.content), core_.settings().max_profile_length))
    Problem("the profile is longer than MAX_PROFILE_LENGTH, and was kept whole");
  if (options_.dry_run) {
    dry_run_profiles_[key] = profile;
    return absl::OkStatus();
  }
  ASSIGN_OR_RETURN(const LockedAgent* agent, Lock(profile.agent));
  return ReplaceProfile(connection_, *agent, profile, now_);
}

bool Importer::TakeOwner(std::string& agent) {
  if (!options_.target_agent.empty()) agent = options_.target_agent;
  if (RequireAgent(agent).ok()) return true;
  if (agent.empty() && policy_.requires_agent) {
    Problem("there is no agent_id; give target_agent_id");
    return false;
  }
  Problem(fmt::format("agent_id is blank, so it went to the agent \"{}\"", kUnnamedAgent));
  agent = kUnnamedAgent;
  return true;
}

bool Importer::TakeText(std::string& text) {
  if (!policy_.sanitises || (text.empty() && !policy_.reports_lost_rows)) return !text.empty();
  text = Sanitise(text);
  if (text.empty()) Problem("the text is only labels and white space");
  return !text.empty();
}

template <typename Kind>
absl::Status Importer::TakeRecord(WithVector<Kind>& line, ImportReport::Tally& tally,
                                  const std::string& old_agent) {
  Kind& record = line.record;
  const RecordRef old = record.ref();
  if (!options_.dry_run) RETURN_IF_ERROR(Lock(record.agent).status());
  ASSIGN_OR_RETURN(const bool admitted, Admit(line));
  if (!admitted) {
    ++tally.skipped;
    ++report_.kept_out;
    return absl::OkStatus();
  }
  ASSIGN_OR_RETURN(const std::optional<Kind> same, FindSameRecord(record));
  if (same) {
    ++tally.skipped;
    if constexpr (Kind::kKind == RecordKind::kMemory) RETURN_IF_ERROR(NoteEdit(*same, line));
    return SetNewId(storage::Node::Of(old), {same->id, record.agent});
  }
  ASSIGN_OR_RETURN(std::optional<StoredDuplicate> duplicate, FindStoredDuplicate(record));
  if constexpr (Kind::kKind == RecordKind::kMemory) {
    if (duplicate && !duplicate->same_text && policy_.keeps_msg_id_clashes) {
      Problem("a memory with another text has its msg_id, so it was kept without one");
      record.msg_id.clear();
      duplicate.reset();
    }
  }
  if (duplicate) {
    ++tally.skipped;
    RETURN_IF_ERROR(Skip(record, *duplicate));
    // What was declared about one text is not true of another.
    return duplicate->same_text ? SetNewId(storage::Node::Of(old), {duplicate->id, record.agent})
                                : absl::OkStatus();
  }
  ++tally.imported;
  ReportAnomalies(record, BodyOf(record));
  if constexpr (Kind::kKind == RecordKind::kMemory) {
    if (NoteTime("timestamp", record.timestamp)) ++tally.future;
  } else {
    const bool starts_ahead = NoteTime("start_time", record.start_time.value_or(""));
    if (NoteTime("end_time", record.end_time.value_or("")) || starts_ahead) ++tally.future;
  }
  RETURN_IF_ERROR(Insert(line, old_agent));
  if (policy_.lists_copied) RETURN_IF_ERROR(scratch_.Put(kCopied, old.ToString(), {.text = old.ToString()}));
  return SetNewId(storage::Node::Of(old), {record.id, record.agent});
}

template <typename Kind>
absl::StatusOr<std::optional<Importer::StoredDuplicate>> Importer::FindStoredDuplicate(const Kind& record) {
  const auto stored = [&](const Kind& duplicate) {
    const auto first = first_ids_.find(Kind::kKind);
    return StoredDuplicate{duplicate.id, BodyOf(duplicate) == BodyOf(record),
                           first != first_ids_.end() && duplicate.id >= first->second};
  };
  ASSIGN_OR_RETURN(const auto same_text,
                   storage::RecordTable<Kind>(connection_).WithText(record.agent, BodyOf(record)));
  for (const Kind& duplicate : same_text) {
    if (duplicate.project == record.project && duplicate.channel == record.channel &&
        (ContextKey(duplicate, policy_) == ContextKey(record, policy_) || IsSameRow(duplicate, record)))
      return stored(duplicate);
  }
  if (options_.dry_run) {
    ASSIGN_OR_RETURN(const auto planned, scratch_.Find(kDryRunKeys, TextKey(record, policy_)));
    if (planned) return StoredDuplicate{.from_this_import = true};
  }
  if constexpr (Kind::kKind == RecordKind::kMemory) {
    if (record.msg_id.empty()) return std::nullopt;
    ASSIGN_OR_RETURN(const auto same_id,
                     storage::MemoriesWithMsgId(connection_, record.agent, record.msg_id));
    if (const auto duplicate = std::ranges::find(same_id, record.project, &Memory::project);
        duplicate != same_id.end())
      return stored(*duplicate);
    if (options_.dry_run) {
      ASSIGN_OR_RETURN(const auto planned, scratch_.Find(kDryRunKeys, MsgIdKey(record)));
      if (planned) return StoredDuplicate{.same_text = false, .from_this_import = true};
    }
  } else if (record.is_digest()) {
    ASSIGN_OR_RETURN(const auto digest, storage::FindDigest(connection_, record.agent, record.conversation));
    if (digest) return stored(*digest);
  }
  return std::nullopt;
}

template <typename Kind>
absl::Status Importer::Skip(const Kind& record, const StoredDuplicate& duplicate) {
  if (policy_.reports_lost_rows && duplicate.from_this_import) {
    Problem("it repeats an earlier row, and was joined with it");
  }
  if constexpr (Kind::kKind == RecordKind::kMemory) {
    if (!duplicate.from_this_import && !options_.dry_run && duplicate.same_text)
      return CopySupersession(record, duplicate.id);
    // Whichever of two equal rows comes first, the text stays protected.
    if (!record.locked || !duplicate.from_this_import || !duplicate.same_text || options_.dry_run)
      return absl::OkStatus();
    storage::MemoryTable memories(connection_);
    ASSIGN_OR_RETURN(std::optional<Memory> kept, memories.Find(duplicate.id));
    if (!kept) return absl::OkStatus();
    kept->locked = true;
    return memories.Overwrite(agents_[record.agent], *kept);
  }
  return absl::OkStatus();
}

// A newer export may say that a row imported from an older one has since been superseded.
absl::Status Importer::CopySupersession(const Memory& line, int64_t id) {
  const Validity& known = line.traits.validity;
  if (!known.superseded) return absl::OkStatus();
  storage::MemoryTable memories(connection_);
  ASSIGN_OR_RETURN(std::optional<Memory> stored, memories.Find(id));
  if (!stored || IsLocked(*stored) || stored->traits.validity.superseded) return absl::OkStatus();
  stored->traits.validity.superseded = known.superseded;
  RETURN_IF_ERROR(memories.Replace(agents_[line.agent], *stored));
  return known.successor == 0 ? absl::OkStatus() : NoteSuccessor(id, known.successor);
}

template <typename Kind>
absl::Status Importer::Insert(WithVector<Kind>& line, const std::string& old_agent) {
  Kind& record = line.record;
  if (options_.dry_run) {
    if constexpr (Kind::kKind == RecordKind::kMemory) {
      if (!record.msg_id.empty()) RETURN_IF_ERROR(scratch_.Put(kDryRunKeys, MsgIdKey(record), {}));
    }
    return scratch_.Put(kDryRunKeys, TextKey(record, policy_), {});
  }
  if (policy_.sanitises) {
    record.created = ParseTimestamp(record.created_at).value_or(now_);
    if (record.created_at.empty()) record.created_at = FormatRowTime(now_);
    if constexpr (Kind::kKind == RecordKind::kMemory) {
      // What is not JSON stays as it is, for a health check to find.
      for (std::string* json : {&record.source, &record.metadata})
        *json = CompactJson("", *json).value_or(*json);
      DeriveAttribution(record);
    }
  }
  const RecordRef old = record.ref();
  const LockedAgent& agent = agents_[record.agent];
  int64_t successor = 0;  // Under its old id.
  if constexpr (Kind::kKind == RecordKind::kMemory)
    successor = std::exchange(record.traits.validity.successor, 0);
  RETURN_IF_ERROR(storage::RecordTable<Kind>(connection_).Insert(agent, record));
  first_ids_.try_emplace(Kind::kKind, record.id);
  if (successor != 0) RETURN_IF_ERROR(NoteSuccessor(record.id, successor));
  for (const storage::Version& version : line.versions)
    RETURN_IF_ERROR(storage::VersionTable(connection_).Add(agent, record.id, version));

  if (policy_.copies_vectors) {
    RecordVectors own{{.model = core_.vectorizer().current_model()}};
    ASSIGN_OR_RETURN(own.vectors, storage::VectorTable(connection_).Find(old_agent, old, own.model));
    own.complete = own.vectors.size() >= TextsToEmbed(record).size();
    if (!own.vectors.empty()) return core_.vectorizer().Save(connection_, agent, record.ref(), own).status();
  }
  return SaveImportedVector(agent, record.ref(), TextsToEmbed(record).size(), line.vector, line.model);
}

absl::Status Importer::SaveImportedVector(const LockedAgent& agent, RecordRef record, size_t wanted,
                                          std::string_view bytes, const std::string& label) {
  if (const std::optional<storage::Vector> vector = UnitVector(bytes)) {
    // Each agent's vectors, of each width and label, await a check of their own.
    storage::ModelId& model = models_[{agent.id, vector->size(), label}];
    if (model == storage::kNoModel) {
      ASSIGN_OR_RETURN(model, storage::ModelTable(connection_).AddUnknown());
      RETURN_IF_ERROR(tasks::TaskQueue(connection_).Add(AdoptTask(agent.id, model), now_));
    }
    RETURN_IF_ERROR(storage::VectorTable(connection_).Put(agent, record, model, {&*vector, 1}));
    if (wanted == 1) return absl::OkStatus();
  }
  if (wanted == 0) return absl::OkStatus();
  return tasks::TaskQueue(connection_).Add(EmbedTask(agent.id, record), now_);
}

void Importer::ReportAnomalies(const storage::Record& record, std::string_view text) {
  NoteTime("created_at", record.created_at);
  if (!CheckProject(record.project).ok())
    Problem(
        "project_id is an unresolved @auto, and was kept; only a read without a project finds the record");
  if (std::cmp_greater(utf8::Length(text), core_.settings().max_content_length))
    Problem("the text is longer than MAX_CONTENT_LENGTH, and was kept whole");
}

bool Importer::NoteTime(std::string_view field, std::string_view time) {
  const std::optional<absl::Time> instant = ParseTimestamp(time);
  if (!instant && !time.empty())
    Problem(fmt::format("{} is not an ISO 8601 time, and was kept as it is", field));
  return instant > now_ + absl::Seconds(core_.settings().future_timestamp_skew_seconds);
}

absl::StatusOr<const LockedAgent*> Importer::Lock(const std::string& agent) {
  LockedAgent& locked = agents_[agent];
  if (locked.revision == 0) {
    ASSIGN_OR_RETURN(locked, storage::ChangeLog(connection_).Lock(agent));
  }
  return &locked;
}

void Importer::BeginRecord(std::string_view what) {
  what_ = what;
  ++counts_[what].seen;
}

void Importer::Problem(std::string_view problem) {
  const std::string_view label = policy_.numbers_lines ? "line" : what_;
  if (report_.problems.size() >= kMostProblems) {
    ++unlisted_problems_;
  } else {
    report_.problems.push_back(label.empty() ? std::string(problem)
                                             : fmt::format("{} {}: {}", label, place_, problem));
  }
}

absl::Status Importer::CheckCounts() const {
  for (const auto& [what, count] : counts_) {
    if (count.stated.value_or(count.seen) == count.seen) continue;
    return InvalidArgument(
        "nothing was imported: the header's {}_count is {}, but {} could be read ({}). If the file was "
        "edited on purpose, remove its header line",
        what, count.stated.value_or(0), count.seen,
        report_.problems.empty() ? "it may have been cut short" : report_.problems.front());
  }
  return absl::OkStatus();
}

}  // namespace remora::memory
