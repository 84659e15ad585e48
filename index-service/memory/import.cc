#include "index-service/memory/import.h"

#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "index-service/memory/cleaning.h"
#include "index-service/memory/record_text.h"
#include "index-service/memory/side_fields.h"
#include "index-service/memory/task_kinds.h"
#include "index-service/storage/profile_table.h"
#include "index-service/text/passages.h"

namespace remora::memory {
namespace {

using storage::Connection;
using storage::Episode;
using storage::LockedAgent;
using storage::Memory;
using storage::Receipt;

constexpr size_t kMostProblems = 100;

// Nullopt unless `bytes` are finite floats that point somewhere.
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

template <typename Kind>
absl::StatusOr<bool> HasSameText(Connection& connection, const Kind& record) {
  ASSIGN_OR_RETURN(const auto twins,
                   storage::RecordTable<Kind>(connection).WithText(record.agent, BodyOf(record)));
  return std::ranges::any_of(twins, [&](const Kind& twin) {
    return twin.project == record.project && twin.channel == record.channel;
  });
}

absl::StatusOr<bool> IsKnown(Connection& connection, const Episode& episode) {
  return HasSameText(connection, episode);
}

absl::StatusOr<bool> IsKnown(Connection& connection, const Memory& memory) {
  ASSIGN_OR_RETURN(const auto twins, storage::MemoriesWithMsgId(connection, memory.agent, memory.msg_id));
  if (std::ranges::find(twins, memory.project, &Memory::project) != twins.end()) return true;
  return HasSameText(connection, memory);
}

// One import, inside its transaction.
class Importer {
 public:
  Importer(Core& core, Connection& connection, const ImportOptions& options)
      : connection_(connection), options_(options), now_(core.now()) {}

  absl::Status Add(int64_t line, TransferRecord record) {
    line_ = line;
    return std::visit([this](auto& alternative) { return Take(alternative); }, record);
  }

  absl::StatusOr<Receipt> Finish() {
    RETURN_IF_ERROR(CheckCounts());
    if (unlisted_problems_ > 0) report_.problems.push_back(fmt::format("and {} more", unlisted_problems_));
    return Receipt{{report_.memories.imported, report_.memories.skipped, report_.episodes.imported,
                    report_.episodes.skipped, report_.profile_updated ? 1 : 0},
                   absl::StrJoin(report_.problems, "\n")};
  }

 private:
  struct Count {
    std::string_view what;
    std::optional<int64_t> stated;
    int64_t seen = 0;
  };

  // Files that were joined end to end have several headers, which add up.
  absl::Status Take(const Header& header) {
    for (auto [count, stated] :
         {std::pair(&memories_, header.memories), std::pair(&episodes_, header.episodes),
          std::pair(&profiles_, header.profiles)}) {
      if (stated) count->stated = count->stated.value_or(0) + std::clamp<int64_t>(*stated, 0, INT32_MAX);
    }
    return absl::OkStatus();
  }

  absl::Status Take(const Unreadable& line) { return Problem(line.problem); }

  absl::Status Take(WithVector<Memory>& line) {
    ++memories_.seen;
    Memory& memory = line.record;
    if (!TakeOwner(memory.agent)) return absl::OkStatus();
    if (!TakeText(memory.content)) {
      ++report_.memories.skipped;
      return absl::OkStatus();
    }
    ASSIGN_OR_RETURN(memory.source, CompactJson(fmt::format("line {}: source", line_), memory.source));
    ASSIGN_OR_RETURN(memory.metadata, CompactJson(fmt::format("line {}: metadata", line_), memory.metadata));
    DeriveAttribution(memory);
    return Insert(line, report_.memories);
  }

  absl::Status Take(WithVector<Episode>& line) {
    ++episodes_.seen;
    Episode& episode = line.record;
    if (episode.summary.empty() || !TakeOwner(episode.agent)) return absl::OkStatus();
    if (TakeText(episode.summary)) return Insert(line, report_.episodes);
    ++report_.episodes.skipped;
    return absl::OkStatus();
  }

  absl::Status Take(storage::Profile& profile) {
    ++profiles_.seen;
    if (!TakeOwner(profile.agent)) return absl::OkStatus();
    profile.content = Sanitise(profile.content);
    if (profile.content.empty()) return Problem("the profile is empty");
    if (profile.updated_at.empty()) profile.updated_at = FormatRowTime(now_);
    ASSIGN_OR_RETURN(const LockedAgent* agent, Lock(profile.agent));
    storage::ProfileTable profiles(connection_);
    ASSIGN_OR_RETURN(const std::optional<storage::Profile> stored,
                     profiles.Find(profile.agent, profile.user));
    if (stored && ParseTimestamp(stored->updated_at) > ParseTimestamp(profile.updated_at)) {
      return stored->content == profile.content ? absl::OkStatus()
                                                : Problem("the stored profile is newer, and was kept");
    }
    report_.profile_updated = true;
    return profiles.Put(*agent, profile);
  }

  bool TakeOwner(std::string& agent) {
    if (!options_.target_agent.empty()) agent = options_.target_agent;
    if (agent.empty()) Problem("there is no agent_id; give target_agent_id").IgnoreError();
    return !agent.empty();
  }

  bool TakeText(std::string& text) {
    if (text.empty()) return false;
    text = Sanitise(text);
    if (text.empty()) Problem("the text is only labels and white space").IgnoreError();
    return !text.empty();
  }

  template <typename Kind>
  absl::Status Insert(WithVector<Kind>& line, ImportReport::Tally& tally) {
    Kind& record = line.record;
    ASSIGN_OR_RETURN(const LockedAgent* agent, Lock(record.agent));
    ASSIGN_OR_RETURN(const bool known, IsKnown(connection_, record));
    ++(known ? tally.skipped : tally.imported);
    if (known) return absl::OkStatus();
    record.created = ParseTimestamp(record.created_at).value_or(now_);
    if (record.created_at.empty()) record.created_at = FormatRowTime(now_);
    RETURN_IF_ERROR(storage::RecordTable<Kind>(connection_).Insert(*agent, record));

    const std::optional<storage::Vector> vector = UnitVector(line.vector);
    if (vector) {
      ASSIGN_OR_RETURN(const storage::ModelId model, UnknownModel(agent->id, vector->size()));
      RETURN_IF_ERROR(storage::VectorTable(connection_).Put(*agent, record.ref(), model, {&*vector, 1}));
      if (text::Passages(BodyOf(record)).empty()) return absl::OkStatus();
    }
    return tasks::TaskQueue(connection_).Add(EmbedTask(agent->id, record.ref()), now_);
  }

  absl::StatusOr<const LockedAgent*> Lock(const std::string& agent) {
    LockedAgent& locked = agents_[agent];
    if (locked.revision == 0) {
      ASSIGN_OR_RETURN(locked, storage::ChangeLog(connection_).Lock(agent));
    }
    return &locked;
  }

  // Imported vectors do not say who made them, so each agent's, of each width, await a check.
  absl::StatusOr<storage::ModelId> UnknownModel(const std::string& agent, size_t width) {
    storage::ModelId& model = models_[{agent, width}];
    if (model == storage::kNoModel) {
      ASSIGN_OR_RETURN(model, storage::ModelTable(connection_).AddUnknown());
      RETURN_IF_ERROR(tasks::TaskQueue(connection_).Add(AdoptTask(agent, model), now_));
    }
    return model;
  }

  // Notes it, and lets the import go on.
  absl::Status Problem(std::string_view problem) {
    if (report_.problems.size() < kMostProblems) {
      report_.problems.push_back(fmt::format("line {}: {}", line_, problem));
    } else {
      ++unlisted_problems_;
    }
    return absl::OkStatus();
  }

  absl::Status CheckCounts() const {
    for (const Count& count : {memories_, episodes_, profiles_}) {
      if (count.stated.value_or(count.seen) == count.seen) continue;
      return DataLoss(
          "nothing was imported: the header promises {} {}, but {} could be read ({}). If the file was "
          "edited on purpose, remove its header line",
          *count.stated, count.what, count.seen,
          report_.problems.empty() ? "it may have been cut short" : report_.problems.front());
    }
    return absl::OkStatus();
  }

  Connection& connection_;
  const ImportOptions& options_;
  const absl::Time now_;
  int64_t line_ = 0;
  Count memories_{"memories"};
  Count episodes_{"episodes"};
  Count profiles_{"profiles"};
  ImportReport report_;
  int64_t unlisted_problems_ = 0;
  std::map<std::string, LockedAgent> agents_;
  std::map<std::pair<std::string, size_t>, storage::ModelId> models_;
};

}  // namespace

absl::StatusOr<ImportReport> Import(Core& core, const Call& call, const ImportOptions& options,
                                    RecordSource source) {
  const auto work = [&](Connection& connection) -> absl::StatusOr<Receipt> {
    Importer importer(core, connection, options);
    RETURN_IF_ERROR(
        source([&](int64_t line, TransferRecord record) { return importer.Add(line, std::move(record)); }));
    return importer.Finish();
  };
  ASSIGN_OR_RETURN(const Receipt receipt,
                   options.dry_run ? core.database().Rehearse(work) : core.WriteOnce(call, work));
  return ImportReport{.memories = {receipt[0], receipt[1]},
                      .episodes = {receipt[2], receipt[3]},
                      .profile_updated = receipt[4] != 0,
                      .problems = absl::StrSplit(receipt.text, '\n', absl::SkipEmpty())};
}

}  // namespace remora::memory
