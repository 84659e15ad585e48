// How well a ranking answers a question.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "cli/eval/questions.h"

namespace remora::cli::dashboard {

struct Result {
  std::string ref;
  std::string text;  // As Comparable gives it.
};

// Each ref and each phrase is one expectation, and is met by the first result that has it.
struct Score {
  double recall = 0;  // The share of the expectations that are met.
  int64_t rank = 0;   // Of the first result that meets one, from 1; 0 without one.
  double ndcg = 0;    // With a gain of 1 for each result that meets one.
};

// `results` are best first, and at most `limit`. `question` must expect something.
Score ScoreOf(const Question& question, std::span<const Result> results, int64_t limit);

}  // namespace remora::cli::dashboard
