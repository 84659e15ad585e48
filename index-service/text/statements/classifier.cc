#include "index-service/text/statements/classifier.h"

#include <algorithm>
#include <vector>

namespace remora::text::statements {

float WordHead::Score(const Features& features) const {
  float steps = 0;
  for (const Feature& feature : features) {
    const auto entry = std::ranges::lower_bound(entries, feature.id << 8U);
    if (entry != entries.end() && *entry >> 8U == feature.id)
      steps += feature.value * (static_cast<float>(*entry & 0xFFU) - 128);
  }
  return steps * step;
}

float VectorHead::Score(float word_score, std::span<const float> vector) const {
  float steps = 0;
  for (size_t i = 0; i < weights.size(); ++i) steps += static_cast<float>(weights[i]) * vector[i];
  return steps * step + word_score * word_weight + bias;
}

size_t BestOf(std::span<const WordHead> heads, const Features& features) {
  std::vector<float> scores;
  for (const WordHead& head : heads) scores.push_back(head.Score(features));
  return static_cast<size_t>(std::ranges::max_element(scores) - scores.begin());
}

}  // namespace remora::text::statements
