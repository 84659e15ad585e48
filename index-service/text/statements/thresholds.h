// The scores from which the classifier says yes.
#pragma once

#include "index-service/text/statements/features.h"

namespace remora::text::statements {

struct Thresholds {
  float by_words;
  float by_vector;
  // The word scores for which a vector is worth making: outside them, it hardly ever changes the verdict.
  float least_doubtful;
  float least_certain;

  bool IsDoubtful(float word_score) const {
    return word_score >= least_doubtful && word_score < least_certain;
  }
};

// A third of the examples are statements, but few sentences of real prompts, and fewest of the unmarked ones.
// So about even odds are enough only where the wording is explicit.
constexpr Thresholds ThresholdsFor(Wording wording) {
  switch (wording) {
    case Wording::kExplicit:
      return {.by_words = -0.75F, .by_vector = 0, .least_doubtful = -2, .least_certain = -0.75F};
    case Wording::kMarked:
      return {.by_words = 1.25F, .by_vector = 1.25F, .least_doubtful = -1, .least_certain = 2.5F};
    case Wording::kUnmarked:
      break;
  }
  return {.by_words = 2, .by_vector = 2.5F, .least_doubtful = -0.5F, .least_certain = 4};
}

// Low, since it costs little to take a prompt for an objection.
inline constexpr float kLeastObjectionScore = -1;

}  // namespace remora::text::statements
