// Linear models over a sentence's features and its vector. A score is the logarithm of odds.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "index-service/text/statements/features.h"

namespace remora::text::statements {

struct WordHead {
  // Ascending. A feature's id is above the lowest byte, which is its weight in steps, plus 128.
  std::span<const uint32_t> entries;
  float step = 0;

  float Score(const Features& features) const;
};

// Revises a word score by the vector that one model gives.
struct VectorHead {
  std::string_view model;
  bool multilingual = false;
  std::span<const int8_t> weights;  // In steps.
  float step = 0;
  float word_weight = 0;
  float bias = 0;

  // `vector` must be as wide as `weights`.
  float Score(float word_score, std::span<const float> vector) const;
};

struct Weights {
  WordHead lasting;                 // Over FeaturesInExchange.
  WordHead objection;               // Over OwnFeatures.
  std::span<const WordHead> kinds;  // Over OwnFeatures, in the order of Statement::Kind.
  std::span<const VectorHead> vectors;
};

// What scripts/train wrote to weights.cc.
const Weights& TrainedWeights();

// The index of the head that scores highest.
size_t BestOf(std::span<const WordHead> heads, const Features& features);

}  // namespace remora::text::statements
