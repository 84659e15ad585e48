#include "index-service/memory/reconstruct/limits.h"

#include <algorithm>

namespace remora::reconstruct {
namespace {

constexpr int64_t kLiteCap = 3000;
constexpr int64_t kLiteCount = 10;
constexpr int64_t kLiteBudget = 2800;
constexpr int64_t kProCap = 5000;
constexpr int64_t kProCount = 15;

// There are never more candidates than this.
constexpr int64_t kMostItems = 100;

Limit Forced(int64_t value, std::string_view reason) {
  return {.value = value, .source = "operator_forced", .reason = reason, .forced = true};
}

Limit Requested(int64_t value, std::string_view reason) {
  return {.value = value, .source = "caller", .reason = reason};
}

Limit Default(int64_t value, std::string_view reason) {
  return {.value = value, .source = "server_default", .reason = reason};
}

Limit AtMost(Limit limit, int64_t most) {
  limit.clamped = limit.value > most;
  limit.value = std::min(limit.value, most);
  return limit;
}

Limit ChosenCount(const Asked& asked, const Settings& settings) {
  if (settings.reconstruct_forced_count > 0)
    return Forced(settings.reconstruct_forced_count, "forced_count_set");
  if (asked.count) return Requested(*asked.count, "count_requested");
  if (asked.mode == Mode::kNone) return Default(settings.reconstruct_default_count, "count_omitted");
  return Default(asked.mode == Mode::kPro ? kProCount : kLiteCount, "count_omitted");
}

Limit ChosenBudget(const Asked& asked, const Settings& settings, const Limits& limits) {
  if (settings.reconstruct_forced_budget > 0)
    return Forced(settings.reconstruct_forced_budget, "forced_budget_set");
  if (asked.budget) return Requested(*asked.budget, "budget_requested");
  if (asked.mode == Mode::kLite) return Default(kLiteBudget, "budget_omitted");
  if (asked.mode == Mode::kPro) return Default(settings.reconstruct_max_budget, "bounded_by_the_cap");
  int64_t heads = 0;
  for (int64_t item = 0; item < std::min(limits.count.value, kMostItems); ++item)
    heads += static_cast<int64_t>(limits.HeadChars(static_cast<size_t>(item)));
  return heads > settings.reconstruct_default_budget
             ? Default(heads, "default_fits_the_window")
             : Default(settings.reconstruct_default_budget, "budget_omitted");
}

}  // namespace

Limits LimitsFor(const Asked& asked, const Settings& settings) {
  Limits limits{.mode = asked.mode,
                .top_k = asked.top_k.value_or(settings.reconstruct_top_k),
                .max_hops = asked.max_hops.value_or(settings.reconstruct_max_hops),
                .max_evidence = asked.max_evidence.value_or(settings.reconstruct_max_evidence),
                .leading_items = static_cast<size_t>(settings.reconstruct_full_quotes),
                .leading_chars = static_cast<size_t>(settings.reconstruct_quote_chars),
                .later_chars = static_cast<size_t>(settings.reconstruct_tail_quote_chars)};
  if (asked.mode != Mode::kNone) limits.cap = asked.mode == Mode::kPro ? kProCap : kLiteCap;
  limits.count = AtMost(ChosenCount(asked, settings),
                        std::max(settings.reconstruct_max_count, asked.mode == Mode::kPro ? kProCount : 0));
  limits.budget = AtMost(ChosenBudget(asked, settings, limits), settings.reconstruct_max_budget);
  const auto first_quote = static_cast<int64_t>(std::max(limits.leading_chars, limits.HeadChars(0)));
  if (limits.budget.value < first_quote) {
    limits.budget.value = first_quote;
    limits.budget.clamped = true;
    limits.budget.reason = "raised_to_one_excerpt";
  }
  return limits;
}

}  // namespace remora::reconstruct
