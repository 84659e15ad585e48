#include "index-service/memory/briefing/recent_work.h"

#include <absl/strings/str_join.h>
#include <re2/re2.h>

#include <algorithm>
#include <ranges>

#include "common/utf8.h"
#include "index-service/memory/briefing/block.h"
#include "index-service/memory/briefing/safe_text.h"
#include "index-service/memory/changes/digest_text.h"
#include "index-service/memory/changes/wrong_episodes.h"
#include "index-service/memory/core/sources.h"
#include "index-service/storage/tables/record_table.h"

namespace remora::briefing {
namespace {

using memory::DigestLine;
using storage::Episode;

constexpr size_t kDigestsConsidered = 50;
constexpr size_t kEarlierShown = 2;
constexpr size_t kSummaryChars = 1100;
constexpr size_t kAskedChars = 130;
constexpr size_t kOutcomeChars = 240;
constexpr size_t kSubjectChars = 80;
constexpr size_t kOwnRequestChars = 900;
constexpr size_t kCorrectionChars = 400;
constexpr size_t kCorrectionsShown = 5;
// Before the latest conversation. Older ones are not where anything stopped.
constexpr absl::Duration kSameStretch = absl::Hours(24 * 30);
// A conversation from so far ahead had a wrong clock.
constexpr absl::Duration kMisdated = absl::Hours(1);
// An agent writes its summary about when the conversation ends.
constexpr absl::Duration kSummaryLag = absl::Hours(1);

// Up to the end of a sentence, unless that would lose half; otherwise of a word.
std::string StartOf(std::string text, size_t characters) {
  static const LazyRE2 sentences = {R"(^(?s)(.*(?:[^\d\s][.!?]\s|[。！？]|\s-\s)))"};
  static const LazyRE2 loose_end = {R"((?:\s+\d+\.|[\s:;,-])+$)"};
  if (utf8::Length(text) <= characters && !text.ends_with("…")) return text;
  text.resize(utf8::Prefix(text, std::min(characters, utf8::Length(text) - 1)).size());
  std::string whole;
  RE2::PartialMatch(text, *sentences, &whole);
  const size_t end = whole.size() > text.size() / 2 ? whole.size() : text.rfind(' ');
  if (end != std::string::npos && end > text.size() / 2) text.resize(end);
  RE2::Replace(&text, *loose_end, "");
  return text + " …";
}

// Without Markdown's emphasis, headings and tables, or an opening cheer.
std::string Opening(std::string text, size_t characters) {
  static const LazyRE2 marks = {
      R"(\*\*|(?:^|\B)#{1,4} +(?:Summary:? +)?|^(?:(?:Perfect|Great|Excellent|Awesome)! +)+|[✅🎉] *)"};
  static const LazyRE2 table = {R"( \|(?:[^|]*\|)+ \| ?:?-{2,}.*)"};
  RE2::Replace(&text, *table, "…");
  RE2::GlobalReplace(&text, *marks, "");
  return StartOf(std::move(text), characters);
}

// The next lines with the same label join the first.
void AppendLine(const DigestLine& line, std::string_view& last_label, std::string& text) {
  if (!text.empty() && line.label == last_label) {
    text += "; " + line.text;
  } else {
    text.append(text.empty() ? "" : " | ")
        .append(line.label)
        .append(line.label.empty() ? "" : ": ")
        .append(line.text);
  }
  last_label = line.label;
}

std::string Retold(std::span<DigestLine> lines) {
  std::string text;
  std::string_view last_label;
  for (DigestLine& line : lines) {
    if (line.label == DigestLine::kAlsoAsked) continue;
    if (line.label == DigestLine::kOutcome) line.text = Opening(line.text, kOutcomeChars);
    if (line.label.ends_with("equest") || line.label == DigestLine::kLastOutcome)
      line.text = Opening(line.text, kAskedChars);
    AppendLine(line, last_label, text);
  }
  return text;
}

// What it was about, and whether it left anything open.
std::string Mentioned(std::span<DigestLine> lines) {
  constexpr size_t kToDosShown = 2;
  std::string text;
  std::string_view last_label;
  size_t to_dos = 0;
  for (const DigestLine& line : lines) {
    if (text.empty() && (line.label.empty() || line.label.ends_with("equest"))) {
      text = Opening(line.text, kSubjectChars);
    } else if (!text.empty() && (line.label == DigestLine::kBranch ||
                                 (line.label == DigestLine::kToDo && ++to_dos <= kToDosShown))) {
      AppendLine(line, last_label, text);
    }
  }
  return text;
}

struct Latest {
  std::vector<Episode> digests;  // Newest first.
  std::vector<Episode> written;  // By agents.
};

absl::StatusOr<Latest> ReadLatest(storage::Connection& snapshot, const Audience& audience, absl::Time now) {
  Latest latest;
  std::optional<absl::Time> newest;
  RETURN_IF_ERROR(storage::EpisodeTable(snapshot).Walk(
      {.agent = audience.agent,
       .project = audience.project,
       .order = storage::RecordFilter::Order::kNewestFirst},
      [&](Episode& episode) {
        // None of these is where work stopped.
        if (memory::IsSmallTalk(episode) || memory::IsScriptedRun(episode) ||
            episode.created > now + kMisdated ||
            (episode.is_digest() && episode.conversation == audience.conversation))
          return true;
        newest = newest.value_or(episode.created);
        if (episode.created < *newest - kSameStretch) return false;
        (episode.is_digest() ? latest.digests : latest.written).push_back(std::move(episode));
        return latest.digests.size() + latest.written.size() < kDigestsConsidered;
      }));
  return latest;
}

absl::Status AddEpisode(memory::Core& core, storage::Connection& snapshot, const Audience& audience,
                        const Episode& episode, std::string (*tell)(std::span<DigestLine>),
                        Section& section) {
  ASSIGN_OR_RETURN(std::string text, memory::SummaryWithoutWrong(snapshot, episode));
  if (episode.is_digest()) {
    std::vector<DigestLine> lines = memory::ReadDigest(text);
    for (DigestLine& line : lines) {
      ASSIGN_OR_RETURN(line.text, SafeText(core, snapshot, episode, line.text));
    }
    std::erase_if(lines, [](const DigestLine& line) { return line.text.empty(); });
    const bool says_nothing = lines.size() == 1 && lines.front().label == DigestLine::kBranch;
    text = says_nothing ? "" : tell(lines);
  }
  ASSIGN_OR_RETURN(const std::string safe, SafeText(core, snapshot, episode, text));
  if (safe.empty()) return absl::OkStatus();
  section.items.push_back({ItemLine(safe, episode.is_digest() ? SIZE_MAX : kSummaryChars,
                                    episode.is_digest() ? "in " + episode.host : "the agent's summary",
                                    episode.ref(), audience.zone.OnWall(episode.created)),
                           episode.ref()});
  return absl::OkStatus();
}

class TaskTeller {
 public:
  TaskTeller(memory::Core& core, storage::Connection& snapshot, const Audience& audience, Section& section)
      : core_(core), snapshot_(snapshot), audience_(audience), section_(section) {}

  absl::Status Tell(const memory::Course& course) {
    std::vector<const memory::Task*> requests;
    std::vector<const memory::Task*> corrections;
    for (const memory::Task& task : course.tasks) {
      ASSIGN_OR_RETURN(const auto taught,
                       storage::MemoriesWithMsgIdFrom(snapshot_, audience_.agent, task.prompt.msg_id + "#"));
      const auto is_rule = [](const storage::Memory& one) { return one.traits.kind == "rule"; };
      const bool corrects = !requests.empty() && (task.objects || std::ranges::any_of(taught, is_rule));
      const bool is_taken_back = std::ranges::any_of(taught, [&](const storage::Memory& one) {
        return one.traits.validity.retired && !one.traits.validity.superseded &&
               one.traits.validity.successor == 0;
      });
      if ((task.is_substantial || course.tasks.size() == 1) && !(corrects && is_taken_back))
        (corrects ? corrections : requests).push_back(&task);
    }
    // An editor may start a conversation with the agent's plan from the one before.
    if (course.first && course.first->voice == storage::Voice::kAgent)
      RETURN_IF_ERROR(
          Quote("Plan", {.prompt = *course.first, .request = course.first->content}, kOwnRequestChars));
    if (!requests.empty()) RETURN_IF_ERROR(Quote("Request", *requests.front(), kOwnRequestChars));
    if (requests.size() > 1) RETURN_IF_ERROR(Quote("Latest request", *requests.back(), kOwnRequestChars));
    if (course.last_work) RETURN_IF_ERROR(AddState(course.progress, *course.last_work));
    for (const memory::Task* task : std::views::reverse(corrections) | std::views::take(kCorrectionsShown))
      RETURN_IF_ERROR(Quote("The user corrected", *task, kCorrectionChars));
    return absl::OkStatus();
  }

 private:
  absl::Status AddState(const work::Progress& progress, const storage::Memory& row) {
    if (!progress.to_dos().empty())
      RETURN_IF_ERROR(Add("To do", absl::StrJoin(progress.to_dos(), "; "), row));
    const std::optional<work::Step> failing = progress.Failing();
    if (!failing) return absl::OkStatus();
    return Add("Failing",
               fmt::format("`{}`{}{}", failing->text, failing->lines.empty() ? "" : " with ",
                           absl::StrJoin(failing->lines, " | ")),
               row);
  }

  absl::Status Quote(std::string_view label, const memory::Task& task, size_t characters) {
    if (task.prompt.traits.validity.retired) return absl::OkStatus();
    return Add(label, StartOf(task.request, characters), task.prompt);
  }

  absl::Status Add(std::string_view label, std::string_view text, const storage::Memory& row) {
    ASSIGN_OR_RETURN(const std::string safe, SafeText(core_, snapshot_, row, text));
    if (safe.empty()) return absl::OkStatus();
    section_.items.push_back({ItemLine(fmt::format("{}: {}", label, safe), SIZE_MAX, "", row.ref(),
                                       audience_.zone.OnWall(row.created)),
                              row.ref()});
    return absl::OkStatus();
  }

  memory::Core& core_;
  storage::Connection& snapshot_;
  const Audience& audience_;
  Section& section_;
};

}  // namespace

absl::StatusOr<std::vector<Section>> RecentConversations(memory::Core& core, storage::Connection& snapshot,
                                                         const Audience& audience) {
  ASSIGN_OR_RETURN(Latest latest, ReadLatest(snapshot, audience, core.now()));
  std::vector<Episode>& digests = latest.digests;
  Section last{.title = "Last conversation", .share = 0.2};
  Section earlier{.title = "Other recent conversations", .most = 0.08, .is_counted = false};
  const auto is_on_branch = [&](const Episode& digest) {
    return !audience.branch.empty() && memory::BranchOf(digest) == audience.branch;
  };
  const bool is_reordered =
      !digests.empty() && !is_on_branch(digests.front()) && std::ranges::any_of(digests, is_on_branch);
  if (is_reordered) last.title += " on this branch";
  std::ranges::stable_partition(digests, is_on_branch);

  // The agent's summary of that conversation comes first. A later one is of a conversation that was not
  // captured.
  const auto written = std::ranges::find_if(latest.written, [&](const Episode& summary) {
    return !is_reordered || summary.created < digests.front().created + kSummaryLag;
  });
  const bool has_written =
      written != latest.written.end() && (digests.empty() || written->created >= digests.front().time());
  if (has_written) RETURN_IF_ERROR(AddEpisode(core, snapshot, audience, *written, nullptr, last));
  for (const Episode& digest : digests) {
    const bool is_last =
        &digest == digests.data() && (!has_written || digest.created >= written->created - kSummaryLag);
    RETURN_IF_ERROR(
        AddEpisode(core, snapshot, audience, digest, is_last ? Retold : Mentioned, is_last ? last : earlier));
    if (earlier.items.size() == kEarlierShown) break;
  }
  return std::vector{std::move(last), std::move(earlier)};
}

absl::StatusOr<Section> OwnTask(memory::Core& core, storage::Connection& snapshot, const Audience& audience) {
  Section section{.title = "This conversation, before it was compacted", .share = 0.6};
  if (audience.conversation.empty()) return section;
  ASSIGN_OR_RETURN(const memory::Course course,
                   memory::ReadCourse(snapshot, memory::RowsOf(audience.agent, audience.conversation)));
  RETURN_IF_ERROR(TaskTeller(core, snapshot, audience, section).Tell(course));
  return section;
}

}  // namespace remora::briefing
