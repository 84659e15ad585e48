// A BERT with seeded random weights, small enough to write in every test, and a slow, obvious way to run it.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "embed-client/encoder/encoder.h"

namespace remora::embed {

// A safetensors file with this JSON header and these bytes of data.
std::string SafetensorsFile(std::string_view header, std::string_view data);

class TinyModel {
 public:
  static constexpr size_t kMaxTokens = 150;
  static constexpr int kVocabularySize = 57;  // Five special tokens, a to z, and ##a to ##z.

  explicit TinyModel(uint32_t seed = 1);

  // The model's folder, as contents by path. Every tensor's name starts with `prefix`.
  std::map<std::string, std::string> Files(std::string_view prefix = "") const;

  Vector Encode(const Tokens& tokens, Pooling pooling = Pooling::kMean) const;

 private:
  using Rows = std::vector<std::vector<double>>;

  struct Tensor {
    std::vector<size_t> shape;
    std::vector<float> values;
  };

  Rows Linear(const std::string& name, const Rows& input) const;
  Rows AddAndNorm(const std::string& name, Rows a, const Rows& b) const;
  Rows Attend(const std::string& name, const Rows& input) const;

  std::map<std::string, Tensor> tensors_;
};

}  // namespace remora::embed
