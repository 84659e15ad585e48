#include "cli/eval/scores.h"

#include <re2/re2.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace remora::cli::dashboard {
namespace {

// RE2 knows the case of every alphabet, and unlike ICU is part of a client already.
RE2::Options AsCaselessLiteral() {
  RE2::Options options(RE2::Quiet);
  options.set_literal(true);
  options.set_case_sensitive(false);
  return options;
}

double Gain(int64_t rank) { return 1 / std::log2(static_cast<double>(rank) + 1); }

}  // namespace

Score ScoreOf(const Question& question, std::span<const Result> results, int64_t limit) {
  std::set<int64_t> ranks;
  int64_t met = 0;
  const auto note = [&](auto found) {
    if (found == results.end()) return;
    ++met;
    ranks.insert(found - results.begin() + 1);
  };
  for (const std::string& ref : question.refs) note(std::ranges::find(results, ref, &Result::ref));
  for (const std::string& phrase : question.phrases) {
    const RE2 pattern(phrase, AsCaselessLiteral());
    // The plain search also serves a phrase that is too long to compile.
    note(std::ranges::find_if(results, [&](const Result& result) {
      return result.text.find(phrase) != std::string::npos || RE2::PartialMatch(result.text, pattern);
    }));
  }
  if (ranks.empty()) return {};

  const int64_t expected = std::ssize(question.refs) + std::ssize(question.phrases);
  // One result may meet several expectations, so the ideal ranking has these, and one for each that is unmet.
  const int64_t relevant = std::min(limit, std::ssize(ranks) + expected - met);
  double gained = 0;
  double ideal = 0;
  for (const int64_t rank : ranks) gained += Gain(rank);
  for (int64_t rank = 1; rank <= relevant; ++rank) ideal += Gain(rank);
  return {.recall = static_cast<double>(met) / static_cast<double>(expected),
          .rank = *ranks.begin(),
          .ndcg = gained / ideal};
}

}  // namespace remora::cli::dashboard
