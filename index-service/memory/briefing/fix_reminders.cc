#include "index-service/memory/briefing/fix_reminders.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>

#include <algorithm>

#include "index-service/memory/briefing/safe_text.h"
#include "index-service/memory/briefing/sequel.h"
#include "index-service/memory/core/sources.h"
#include "index-service/storage/tables/record_table.h"
#include "index-service/text/best_run.h"
#include "index-service/text/triggers/triggers.h"
#include "index-service/text/work/error_words.h"
#include "index-service/text/work/same_command.h"
#include "index-service/text/work/steps.h"

namespace remora::briefing {
namespace {

constexpr size_t kMostFixes = 2;
constexpr size_t kFixesConsidered = 8;  // For each error.
constexpr size_t kExplanationBytes = 320;

// The words' runs of letters and digits. Any line with the same words has them in this order.
std::vector<std::string> FragmentsOf(std::span<const std::string> words) {
  constexpr size_t kMostFragments = 24;
  std::vector<std::string> fragments(1);
  for (const char symbol : absl::StrJoin(words, " ")) {
    if (absl::ascii_isalnum(symbol)) fragments.back() += symbol;
    if (!absl::ascii_isalnum(symbol) && !fragments.back().empty()) fragments.emplace_back();
  }
  fragments.resize(std::min(fragments.size(), kMostFragments));
  return fragments;
}

// Empty unless `fix` is whole, and says what was done.
std::string Remedy(std::span<const work::Step> fix) {
  if (fix.size() < 2 || fix.back().kind != work::Step::Kind::kRan) return "";
  std::vector<std::string> done;
  work::Step::Kind last_kind = work::Step::Kind::kFailed;
  for (const work::Step& step : fix.subspan(1, fix.size() - 2)) {
    if (step.kind != work::Step::Kind::kEdited) {
      done.push_back(fmt::format("running `{}`", step.text));
    } else if (last_kind == step.kind) {
      done.back() += ", " + step.text;
    } else {
      done.push_back("editing " + step.text);
    }
    last_kind = step.kind;
  }
  const bool is_changed = work::AddsTo(fix.back().text, fix.front().text);
  if (done.empty() && !is_changed) return "";
  return fmt::format("It passed{}{}{}.", is_changed ? fmt::format(" as `{}`", fix.back().text) : "",
                     done.empty() ? "" : " after ", absl::StrJoin(done, ", then "));
}

class FixFinder {
 public:
  FixFinder(memory::Core& core, storage::Connection& snapshot, const Audience& audience,
            const Context& context, List& list)
      : core_(core), snapshot_(snapshot), audience_(audience), context_(context), list_(list) {}

  absl::Status AddLatest(const std::string& error) {
    const std::vector<std::string> words = work::ErrorWords(error);
    if (words.empty()) return absl::OkStatus();
    std::vector<std::pair<storage::Memory, std::string>> found;  // With the line that it had.
    RETURN_IF_ERROR(storage::MemoryTable(snapshot_).Walk(
        {.agent = audience_.agent,
         .project = audience_.project,
         .order = storage::RecordFilter::Order::kNewestFirst,
         .tier = Tier::kTurn,
         .shelf = std::string(storage::kFixShelf),
         .containing = storage::InOrder(FragmentsOf(words))},
        [&](storage::Memory& row) {
          std::vector<work::Step> steps = work::ReadSteps(row.content);
          if (steps.empty()) return true;
          std::vector<std::string>& lines = steps.front().lines;
          if (const auto line = std::ranges::find(lines, words, work::ErrorWords); line != lines.end())
            found.emplace_back(std::move(row), std::move(*line));
          return found.size() < kFixesConsidered;
        }));
    for (const auto& [row, line] : found) {
      const bool is_in_context = row.conversation == audience_.conversation && row.created >= context_.since;
      if (is_in_context || list_.Has(row.ref())) break;
      ASSIGN_OR_RETURN(const std::string text, Tell(row, line));
      if (text.empty()) continue;
      list_.Add(row.ref(), ItemLine(text, SIZE_MAX, "", row.ref(), audience_.zone.OnWall(row.created)));
      break;
    }
    return absl::OkStatus();
  }

 private:
  // Empty if the fix must not be given: a script made it, the user objected, or it is outdated.
  absl::StatusOr<std::string> Tell(const storage::Memory& row, const std::string& error) {
    const std::vector<work::Step> fix = work::ReadSteps(row.content);
    const std::string remedy = Remedy(fix);
    ASSIGN_OR_RETURN(const std::string safe, SafeText(core_, snapshot_, row, row.content));
    ASSIGN_OR_RETURN(const auto exchange, memory::ExchangeOf(snapshot_, row.agent, row.msg_id));
    ASSIGN_OR_RETURN(const Sequel sequel, SequelOf(snapshot_, row));
    // A rule about something else does not question a command that passed.
    const bool is_rejected =
        sequel.objects &&
        (sequel.rule.empty() || text::BestRun(remedy, sequel.rule, remedy.size()).shared > 0 ||
         !triggers::FindTriggers(sequel.rule, {}).empty());
    if (remedy.empty() || safe != row.content || is_rejected ||
        (!exchange.empty() && exchange.front().voice == storage::Voice::kScripted))
      return "";
    std::string text = fmt::format("`{}` failed with \"{}\". {}", fix.front().text, error, remedy);
    ASSIGN_OR_RETURN(const std::string why, Explanation(row, exchange, error));
    return why.empty() ? text : fmt::format("{} The agent said: \"{}\"", text, why);
  }

  // The names of the files say where the fix was, and the agent's words may say what it was.
  absl::StatusOr<std::string> Explanation(const storage::Memory& fix,
                                          std::span<const storage::Memory> exchange,
                                          const std::string& error) {
    constexpr size_t kFewestSharedTerms = 2;
    const std::string subject = absl::StrJoin(work::ErrorWords(error), " ");
    text::SentenceRun best;
    const storage::Memory* said = nullptr;
    for (const storage::Memory& turn : exchange) {
      if (turn.voice != storage::Voice::kAgent || turn.traits.validity.retired) continue;
      text::SentenceRun run = text::BestRun(turn.content, subject, kExplanationBytes);
      const bool is_report = turn.created >= fix.created && turn.content.size() <= kExplanationBytes &&
                             &turn == &exchange.back() && run.shared > 0;
      if ((run.shared < kFewestSharedTerms && !run.has_identifier && !is_report) || run.shared < best.shared)
        continue;
      best = std::move(run);
      said = &turn;
    }
    return said == nullptr ? "" : SafeText(core_, snapshot_, *said, best.text);
  }

  memory::Core& core_;
  storage::Connection& snapshot_;
  const Audience& audience_;
  const Context& context_;
  List& list_;
};

}  // namespace

absl::StatusOr<Block> RemindOnFailure(memory::Core& core, const Audience& audience, const Context& context,
                                      std::span<const std::string> errors) {
  const work::Step failure =
      work::Shortened({.kind = work::Step::Kind::kFailed, .lines = {errors.begin(), errors.end()}});
  List list(context);
  RETURN_IF_ERROR(core.Read([&](storage::Connection& snapshot) {
    FixFinder finder(core, snapshot, audience, context, list);
    for (const std::string& error : failure.lines) {
      if (list.size() < kMostFixes) RETURN_IF_ERROR(finder.AddLatest(error));
    }
    return absl::OkStatus();
  }));
  return std::move(list).Under("This error was overcome before:");
}

}  // namespace remora::briefing
