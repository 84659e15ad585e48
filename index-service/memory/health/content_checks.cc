// What memories and profiles say, and who said it.
#include <algorithm>
#include <map>
#include <tuple>

#include "common/utf8.h"
#include "index-service/memory/core/input_checks.h"
#include "index-service/memory/health/checks.h"
#include "index-service/memory/health/source.h"
#include "index-service/storage/sums/census.h"
#include "index-service/storage/tables/profile_table.h"
#include "index-service/text/unicode.h"

namespace remora::health {
namespace {

using storage::Census;
using storage::Connection;
using storage::Memory;
using Ruling = Verdict<Memory>;

constexpr const char* kNothingLeft = "Nothing else is in the text. Delete the memory if it is of no use.";

// Of `twins`, which share a text with `memory`, the one to keep in its place: every search that finds
// `memory` must find that one too. It may be `memory` itself.
const Memory& Keeper(const Memory& memory, const std::vector<Memory>& twins) {
  const auto rank = [](const Memory& m) { return std::tuple(!m.channel.empty(), !m.locked, m.id); };
  const auto unconfirmed = [](Traits traits) {
    traits.confirmed.reset();
    return traits;
  };
  const Memory* keeper = &memory;
  for (const Memory& twin : twins) {
    const bool stands_in = twin.project == memory.project && twin.source_id == memory.source_id &&
                           twin.conversation == memory.conversation &&
                           unconfirmed(twin.traits) == unconfirmed(memory.traits) &&
                           (twin.channel.empty() || twin.channel == memory.channel);
    if (stands_in && rank(twin) < rank(*keeper)) keeper = &twin;
  }
  return *keeper;
}

absl::StatusOr<Ruling> Reword(Connection& connection, Memory memory, std::string text) {
  if (text.empty()) return Ruling::Unrepairable();
  memory.content = std::move(text);
  ASSIGN_OR_RETURN(const auto twins, storage::MemoryTable(connection).WithText(memory.agent, memory.content));
  const int64_t keeper = Keeper(memory, twins).id;
  return keeper == memory.id ? Ruling::Rewrite(std::move(memory)) : Ruling::Remove(keeper);
}

absl::Status Annotations(Inspection& inspection, Issues& issues) {
  const auto judge = [](Connection& connection, const Memory& memory) -> absl::StatusOr<Ruling> {
    std::string clean = memory::Sanitise(memory.content);
    if (clean == utf8::Trim(memory.content)) return Ruling::Sound();
    return Reword(connection, memory, std::move(clean));
  };
  return SweepAndReport<Memory>(inspection, judge, kNothingLeft, issues);
}

// The length of the "<@123>" or "<@!123>" that `text` starts with, or 0.
size_t MentionLength(std::string_view text) {
  const size_t digits = text.starts_with("<@!") ? 3 : 2;
  const size_t end = text.find_first_not_of("0123456789", digits);
  return end != std::string_view::npos && end > digits && text[end] == '>' ? end + 1 : 0;
}

std::string WithoutMentions(std::string_view text) {
  std::string kept;
  for (size_t start = 0; (start = text.find("<@")) != std::string_view::npos;) {
    const size_t length = MentionLength(text.substr(start));
    kept += text.substr(0, length > 0 ? start : start + 1);
    text.remove_prefix(start + std::max<size_t>(length, 1));
    if (length > 0 && kept.ends_with(' ') && text.starts_with(' ')) text.remove_prefix(1);
  }
  return kept += text;
}

absl::Status Mentions(Inspection& inspection, Issues& issues) {
  const auto judge = [](Connection& connection, const Memory& memory) -> absl::StatusOr<Ruling> {
    const std::string clean = WithoutMentions(memory.content);
    if (clean == memory.content) return Ruling::Sound();
    return Reword(connection, memory, std::string(utf8::Trim(clean)));
  };
  return SweepAndReport<Memory>(inspection, judge, kNothingLeft, issues);
}

absl::Status EmptyContent(Inspection& inspection, Issues& issues) {
  const auto judge = [](Connection& /*connection*/, const Memory& memory) {
    return utf8::Trim(memory.content).empty() ? Ruling::Remove() : Ruling::Sound();
  };
  return SweepAndReport<Memory>(inspection, judge, "", issues);
}

// Counts the texts that are longer than `limit`.
struct Lengths {
  void Add(std::string_view text) {
    const auto length = static_cast<int64_t>(utf8::Length(text));
    longest = std::max(longest, length);
    if (length > limit) ++over;
  }
  void ReportTo(Issues& issues, std::string_view advice) const {
    Report({.found = over}, advice, {.facts = {{"max_len", longest}}}, issues);
  }

  int64_t limit = 0;
  int64_t longest = 0;
  int64_t over = 0;
};

absl::Status OversizedContent(Inspection& inspection, Issues& issues) {
  Lengths lengths{.limit = inspection.settings().max_content_length};
  RETURN_IF_ERROR(inspection.WalkCurated([&](Connection& /*connection*/, const Memory& memory) {
    lengths.Add(memory.content);
    return absl::OkStatus();
  }));
  lengths.ReportTo(issues,
                   "Text is never cut. Shorten it with update_memory, or raise REMORA_MAX_CONTENT_LENGTH.");
  return absl::OkStatus();
}

absl::Status OversizedProfile(Inspection& inspection, Issues& issues) {
  ASSIGN_OR_RETURN(const auto profiles, inspection.core().Read([&](Connection& connection) {
    return storage::ProfileTable(connection).List(inspection.agent());
  }));
  Lengths lengths{.limit = inspection.settings().max_profile_length};
  for (const storage::Profile& profile : profiles) lengths.Add(profile.content);
  lengths.ReportTo(issues,
                   "Text is never cut. Shorten it with update_profile, or raise REMORA_MAX_PROFILE_LENGTH.");
  return absl::OkStatus();
}

absl::Status Duplicates(Inspection& inspection, Issues& issues) {
  const auto twins_of = [](Connection& connection, const Memory& memory) {
    return storage::MemoryTable(connection).WithText(memory.agent, memory.content);
  };
  const auto judge = [&](Connection& connection, const Memory& memory) -> absl::StatusOr<Ruling> {
    ASSIGN_OR_RETURN(const auto twins, twins_of(connection, memory));
    const int64_t keeper = Keeper(memory, twins).id;
    return keeper == memory.id ? Ruling::Sound() : Ruling::Remove(keeper);
  };
  // A group is counted at its oldest redundant copy, which the walk visits last, so repairs cannot change the
  // count.
  int64_t groups = 0;
  const auto observe = [&](Connection& connection, const Memory& memory,
                           const Ruling& ruling) -> absl::Status {
    if (ruling.sound()) return absl::OkStatus();
    ASSIGN_OR_RETURN(const auto twins, twins_of(connection, memory));
    const auto is_older_spare = [&](const Memory& twin) {
      return std::tie(twin.created, twin.id) < std::tie(memory.created, memory.id) &&
             twin.id != ruling.kept_id && Keeper(twin, twins).id == ruling.kept_id;
    };
    if (std::ranges::none_of(twins, is_older_spare)) ++groups;
    return absl::OkStatus();
  };
  ASSIGN_OR_RETURN(const Tally tally, inspection.Sweep<Memory>(judge, observe));
  Report(tally, "", {.facts = {{"groups", groups}, {"total_extra", tally.found}}}, issues);
  return absl::OkStatus();
}

// No unique index covers message ids: writes keep them unique under the agent's lock. So check the rows.
absl::Status SharedMessageIds(Inspection& inspection, Issues& issues) {
  const auto judge = [](Connection& connection, Memory memory) -> absl::StatusOr<Ruling> {
    ASSIGN_OR_RETURN(const auto holders, storage::MemoriesWithMsgId(connection, memory.agent, memory.msg_id));
    const auto keeps_it = [&](const Memory& other) {
      return other.project == memory.project &&
             std::tie(other.locked, other.id) > std::tie(memory.locked, memory.id);
    };
    if (std::ranges::none_of(holders, keeps_it)) return Ruling::Sound();
    memory.msg_id.clear();
    return Ruling::Rewrite(std::move(memory));
  };
  ASSIGN_OR_RETURN(const Tally tally, inspection.Sweep<Memory>(judge));
  Report(tally, "", {.type = "duplicate_msg_id"}, issues);
  return absl::OkStatus();
}

// Only case, width and separators are ignored: "C" and "C++" are two projects, and so are two Japanese names.
std::string ProjectKey(std::string_view project) {
  std::string key = text::Fold(project);
  std::erase_if(key,
                [](char byte) { return std::string_view("-_. /\t").find(byte) != std::string_view::npos; });
  return key;
}

absl::Status ProjectSpellings(Inspection& inspection, Issues& issues) {
  ASSIGN_OR_RETURN(const auto projects, inspection.core().Read([&](Connection& connection) {
    return Census(connection, inspection.agent()).Spread(Census::Axis::kProject);
  }));
  std::map<std::string, std::vector<Facts>> spellings;
  for (const auto& [project, count] : projects)
    spellings[ProjectKey(project)].push_back({{"project_id", project}, {"count", count}});
  std::vector<std::vector<Facts>> clusters;
  for (auto& [key, cluster] : spellings) {
    if (!key.empty() && cluster.size() > 1) clusters.push_back(std::move(cluster));
  }
  if (clusters.empty()) return absl::OkStatus();
  issues.push_back({.type = "project_id_naming_drift",
                    .facts = {{"clusters", clusters}},
                    .hint = "Each spelling is a project of its own, and recall in one misses the others."});
  return absl::OkStatus();
}

bool IsJson(std::string_view text) { return memory::CompactJson("field", text).ok(); }

absl::Status InvalidJson(Inspection& inspection, Issues& issues) {
  const auto judge = [](Connection& /*connection*/, const Memory& memory) {
    if (IsJson(memory.source) && IsJson(memory.metadata)) return Ruling::Sound();
    Memory reset = memory;
    for (std::string* field : {&reset.source, &reset.metadata}) {
      if (!IsJson(*field)) *field = "{}";
    }
    memory::DeriveAttribution(reset);
    return Ruling::Rewrite(std::move(reset));
  };
  int64_t sources = 0;
  int64_t metadata = 0;
  const auto observe = [&](Connection& /*connection*/, const Memory& memory, const Ruling& ruling) {
    if (ruling.rewritten && ruling.rewritten->source != memory.source) ++sources;
    if (ruling.rewritten && ruling.rewritten->metadata != memory.metadata) ++metadata;
    return absl::OkStatus();
  };
  ASSIGN_OR_RETURN(const Tally tally, inspection.Sweep<Memory>(judge, observe));
  Report(tally, "", {.facts = {{"bad_source", sources}, {"bad_metadata", metadata}}}, issues);
  return absl::OkStatus();
}

absl::Status SourceTypes(Inspection& inspection, Issues& issues) {
  const auto judge = [](Connection& /*connection*/, const Memory& memory) {
    if (AttributionOf(memory) != Attribution::kUnknownType) return Ruling::Sound();
    Memory mapped = memory;
    mapped.source = memory::CanonicalSource(memory.source);
    memory::DeriveAttribution(mapped);
    return AttributionOf(mapped) == Attribution::kUnknownType ? Ruling::Unrepairable()
                                                              : Ruling::Rewrite(std::move(mapped));
  };
  ASSIGN_OR_RETURN(const Tally tally, inspection.Sweep<Memory>(judge));
  Issue issue;
  if (inspection.fix()) {
    issue.facts = {{"mapped", tally.repaired},
                   {"unmapped", tally.found - tally.repairable - tally.locked},
                   {"locked", tally.locked},
                   {"remaining", tally.found - tally.repaired}};
  }
  Report(tally, "The type is none of User, Agent and System, and is never guessed.", std::move(issue),
         issues);
  return absl::OkStatus();
}

absl::Status AnonymousSources(Inspection& inspection, Issues& issues) {
  int64_t anonymous = 0;
  int64_t unattributed = 0;
  RETURN_IF_ERROR(inspection.WalkCurated([&](Connection& /*connection*/, const Memory& memory) {
    const Attribution attribution = AttributionOf(memory);
    if (attribution == Attribution::kAnonymousUser) ++anonymous;
    if (attribution == Attribution::kNone) ++unattributed;
    return absl::OkStatus();
  }));
  if (anonymous + unattributed == 0) return absl::OkStatus();
  issues.push_back({.facts = {{"count", anonymous + unattributed}}});
  if (unattributed > 0) issues.back().facts.Add("unattributed", unattributed);
  return absl::OkStatus();
}

absl::Status MissingProfiles(Inspection& inspection, Issues& issues) {
  ASSIGN_OR_RETURN(const auto agents, inspection.core().Read([&](Connection& connection) {
    return Census(connection, inspection.agent()).AgentsWithoutProfile();
  }));
  if (!agents.empty()) issues.push_back({.facts = {{"count", agents.size()}, {"agents", agents}}});
  return absl::OkStatus();
}

}  // namespace

// Sources come before texts, and texts before duplicates, because each repair can reveal work for the next.
std::span<const Check> ContentChecks() {
  static constexpr std::array kChecks = {
      Check{"invalid_json", Severity::kWarn, InvalidJson},
      Check{"invalid_source_type", Severity::kWarn, SourceTypes},
      Check{"anonymous_source", Severity::kInfo, AnonymousSources},
      Check{"empty_content", Severity::kWarn, EmptyContent},
      Check{"memory_annotation", Severity::kInfo, Annotations},
      Check{"discord_mention", Severity::kInfo, Mentions},
      Check{"oversized_content", Severity::kWarn, OversizedContent},
      Check{"duplicate_content", Severity::kWarn, Duplicates},
      Check{"dedup_msg_id_index", Severity::kWarn, SharedMessageIds},
      Check{"axis_hygiene", Severity::kWarn, ProjectSpellings},
      Check{"missing_profile", Severity::kInfo, MissingProfiles},
      Check{"oversized_profile", Severity::kWarn, OversizedProfile},
  };
  return kChecks;
}

}  // namespace remora::health
