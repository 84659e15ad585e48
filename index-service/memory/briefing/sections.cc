#include "index-service/memory/briefing/sections.h"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "index-service/memory/briefing/block.h"
#include "index-service/memory/changes/digests.h"
#include "index-service/memory/core/source_and_metadata.h"
#include "index-service/storage/tables/profile_table.h"
#include "index-service/storage/tables/record_table.h"
#include "index-service/storage/turn_ids.h"
#include "index-service/text/secrets/secrets.h"

namespace remora::briefing {
namespace {

using storage::Connection;
using storage::Episode;
using storage::Memory;

constexpr size_t kMostItems = 1000;
// Per shelf. A hook is waiting, so further memories are only counted, without checking that they are current.
constexpr size_t kMostRead = 4000;
constexpr size_t kItemChars = 300;
constexpr size_t kPinnedChars = 600;
constexpr size_t kEpisodeChars = 1100;
// A decision is recent if it is among the latest few, or from the last weeks.
constexpr size_t kLatestDecisions = 5;
constexpr absl::Duration kRecent = absl::Hours(24 * 30);

// A conversation from so far ahead had a wrong clock.
constexpr absl::Duration kMisdated = absl::Hours(1);

std::string NoteOn(const Memory& memory, const Audience& audience) {
  const Traits& traits = memory.traits;
  std::vector<std::string> notes;
  if (!audience.project && !memory.project.empty()) notes.push_back("only in " + memory.project);
  if (traits.pinned && !traits.kind.empty()) notes.push_back(traits.kind);
  if (!traits.files.empty())
    notes.push_back(
        fmt::format("for {}{}", traits.files.front(), traits.files.size() > 1 ? " and more" : ""));
  if (!storage::TurnOf(memory.msg_id).empty()) notes.push_back("said in " + memory.source_id);
  if (traits.validity.until)
    notes.push_back("until " + FormatDay(audience.zone.OnWall(*traits.validity.until)));
  return fmt::format("{}", fmt::join(notes, ", "));
}

class Gatherer {
 public:
  Gatherer(memory::Core& core, Connection& snapshot, const Audience& audience)
      : core_(core),
        snapshot_(snapshot),
        audience_(audience),
        now_(core.now()),
        newest_first_{.agent = audience.agent,
                      .project = audience.project,
                      .order = storage::RecordFilter::Order::kNewestFirst} {}

  absl::Status AddProfile(Section& section) {
    ASSIGN_OR_RETURN(const auto profile, storage::ProfileTable(snapshot_).Find(audience_.agent));
    if (!profile) return absl::OkStatus();
    const auto updated = ParseTimestamp(profile->updated_at);
    if (updated) section.title += fmt::format(" ({})", FormatDay(audience_.zone.OnWall(*updated)));
    section.items.push_back({.text = Inert(profile->content, Lines::kKept) + "\n",
                             .changed = updated.value_or(absl::InfinitePast())});
    return absl::OkStatus();
  }

  absl::Status AddShelf(std::string_view shelf, Section& section,
                        const std::optional<std::string>& superproject = std::nullopt) {
    storage::RecordFilter filter = newest_first_;
    if (superproject) filter.project = superproject;
    filter.tier = Tier::kCurated;
    filter.shelf = shelf;
    size_t read = 0;
    std::optional<storage::Cursor> rest;
    RETURN_IF_ERROR(storage::MemoryTable(snapshot_).Walk(filter, [&](const Memory& memory) {
      if (++read > kMostRead) {
        rest = {.created = memory.created, .id = memory.id + 1};
        return false;
      }
      if (memory.traits.validity.At(now_) != Currency::kCurrent || audience_.LoadsItself(memory)) return true;
      // Global ones have been shown, and files are named from the other repository's root.
      if (superproject &&
          (memory.project.empty() || !memory.traits.files.empty() || memory.traits.kind != "rule"))
        return true;
      if (shelf == "decision" && section.items.size() >= kLatestDecisions && memory.time() < now_ - kRecent)
        return false;
      // Shown when its files are edited.
      if (shelf == "warning" && !memory.traits.files.empty()) return true;
      if (section.items.size() == kMostItems) {
        ++section.unread;
      } else {
        section.items.push_back({ItemLine(memory.content, memory.traits.pinned ? kPinnedChars : kItemChars,
                                          NoteOn(memory, audience_), memory.ref(),
                                          audience_.zone.OnWall(memory.time(), memory.timestamp)),
                                 memory.ref(), memory.changed.value_or(absl::InfinitePast())});
      }
      return true;
    }));
    if (!rest || shelf == "decision" || shelf == "warning") return absl::OkStatus();
    filter.older_than = rest;
    ASSIGN_OR_RETURN(const int64_t more, storage::CountRecords(snapshot_, RecordKind::kMemory, filter));
    section.unread += more;
    return absl::OkStatus();
  }

  // The latest digest, after the episode that the agent wrote, unless that is from an earlier conversation.
  absl::Status AddLastConversation(Section& section) {
    std::optional<Episode> digest;
    std::optional<Episode> written;
    RETURN_IF_ERROR(storage::EpisodeTable(snapshot_).Walk(newest_first_, [&](Episode& episode) {
      if (digest && episode.created < digest->time()) return false;
      // None of these is where work stopped.
      if (memory::IsSmallTalk(episode) || memory::IsScriptedRun(episode) ||
          episode.created > now_ + kMisdated)
        return true;
      const absl::Time time = episode.created;
      std::optional<Episode>& latest = episode.is_digest() ? digest : written;
      if (!latest && (!episode.is_digest() || episode.conversation != audience_.conversation))
        latest = std::move(episode);
      // A digest that ended more than a moment before the agent wrote is another conversation's.
      return !written || (!digest && time > written->created - absl::Hours(1));
    }));
    if (written && digest && digest->created < written->created - absl::Hours(1)) digest.reset();
    for (const std::optional<Episode>& episode : {written, digest}) {
      if (!episode) continue;
      ASSIGN_OR_RETURN(const std::string text, SafeText(*episode));
      if (text.empty()) continue;
      const std::string note = episode->is_digest() ? "in " + episode->host : "the agent's summary";
      section.items.push_back(
          {ItemLine(text, kEpisodeChars, note, episode->ref(), audience_.zone.OnWall(episode->created)),
           episode->ref()});
    }
    return absl::OkStatus();
  }

 private:
  // Without the sentences that are outdated, or may hold a credential.
  absl::StatusOr<std::string> SafeText(const Episode& episode) {
    const text::Prose prose(episode.summary);
    ASSIGN_OR_RETURN(const auto former, core_.former_texts().Of(snapshot_, audience_.agent));
    ASSIGN_OR_RETURN(const auto outdated,
                     former->Check(snapshot_, prose, episode.project, episode.created, now_));
    text::SentenceSet cut = outdated ? outdated->sentences : text::SentenceSet(prose.sentences().size());
    for (size_t i = 0; i < cut.size(); ++i) cut[i] = cut[i] || text::MayHoldCredential(prose.sentences()[i]);
    std::string kept = prose.Without(cut);
    if (text::MayHoldCredential(kept)) return "";
    return episode.is_digest() ? absl::StrReplaceAll(kept, {{"\n", " | "}}) : kept;
  }

  memory::Core& core_;
  Connection& snapshot_;
  const Audience& audience_;
  const absl::Time now_;
  const storage::RecordFilter newest_first_;
};

}  // namespace

bool Audience::LoadsItself(const Memory& memory) const {
  return !editor.empty() && memory.provenance.host == editor && memory.msg_id.starts_with(editor) &&
         memory::ReadStringMembers(memory.metadata, {"loaded_by"}).values.front() == editor;
}

absl::StatusOr<std::vector<Section>> GatherSections(memory::Core& core, Connection& snapshot,
                                                    const Audience& audience) {
  Gatherer gatherer(core, snapshot, audience);
  std::vector<Section> sections;
  const auto add = [&](const char* title, double share, bool prose = false) -> Section& {
    return sections.emplace_back(Section{.title = title, .share = share, .prose = prose});
  };
  if (!audience.is_subagent) {
    if (const std::string persona = Inert(audience.persona, Lines::kKept); !persona.empty())
      add("Persona that the user chose", 0.25, true).items.push_back({persona + "\n"});
    RETURN_IF_ERROR(gatherer.AddProfile(add("Profile of the user", 0.15, true)));
    RETURN_IF_ERROR(gatherer.AddShelf(storage::kAboutShelf, add("About the user", 0.1)));
  }
  RETURN_IF_ERROR(gatherer.AddShelf(storage::kPinnedShelf, add("Pinned", 0.25)));
  RETURN_IF_ERROR(gatherer.AddShelf("rule", add("Rules", 0.15)));
  Section& inherited = add("Rules of the repository around this one", 0.1);
  for (const std::string& superproject : audience.superprojects) {
    RETURN_IF_ERROR(gatherer.AddShelf(storage::kPinnedShelf, inherited, superproject));
    RETURN_IF_ERROR(gatherer.AddShelf("rule", inherited, superproject));
  }
  RETURN_IF_ERROR(gatherer.AddShelf("preference", add("Preferences", 0.08)));
  if (!audience.is_subagent) {
    RETURN_IF_ERROR(gatherer.AddShelf("thread", add("Open threads", 0.1)));
    RETURN_IF_ERROR(gatherer.AddLastConversation(add("Last conversation", 0.2)));
    RETURN_IF_ERROR(gatherer.AddShelf("decision", add("Recent decisions", 0.1)));
    RETURN_IF_ERROR(gatherer.AddShelf("warning", add("Warnings", 0.05)));
  }
  std::erase_if(sections, [](const Section& section) { return section.items.empty(); });
  return sections;
}

}  // namespace remora::briefing
