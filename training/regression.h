// Logistic regression, and the compact form in which its weights are shipped. Deterministic.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "index-service/text/statements/classifier.h"

namespace remora::training {

struct WordSample {
  const text::statements::Features* features = nullptr;
  bool positive = false;
};

struct WordFit {
  std::vector<uint32_t> entries;
  float step = 0;

  text::statements::WordHead head() const { return {.entries = entries, .step = step}; }
};

// A larger `freedom` fits the samples more closely. Weights below `least_weight` are left out.
WordFit FitWords(std::span<const WordSample> samples, double freedom, double least_weight);

struct VectorSample {
  float word_score = 0;
  std::span<const float> vector;
  bool positive = false;
};

struct VectorFit {
  std::vector<int8_t> weights;
  float step = 0;
  float word_weight = 0;
  float bias = 0;

  text::statements::VectorHead head() const {
    return {.weights = weights, .step = step, .word_weight = word_weight, .bias = bias};
  }
};

// `samples` must not be empty.
VectorFit FitVectors(std::span<const VectorSample> samples, double freedom);

}  // namespace remora::training
