// A BERT encoder with pooling: tokens in, unit vectors or logits out.
#pragma once

#include <absl/functional/function_ref.h>
#include <absl/status/statusor.h>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <vector>

#include "embed-client/encoder/kernels.h"
#include "embed-client/encoder/unit_vector.h"
#include "embed-client/encoder/word_table.h"
#include "embed-client/tokenizer/tokenizer.h"

namespace remora::embed {

enum class Pooling : uint8_t {
  kMean,
  kFirstToken,
  kClassifier,  // A cross-encoder's head on the first token. Its one logit stands in place of the unit
                // vector.
};

struct EncoderConfig {
  size_t vocabulary_size = 0;
  size_t positions = 0;
  size_t token_types = 0;
  size_t width = 0;
  size_t inner_width = 0;
  size_t layers = 0;
  size_t heads = 0;       // Divides `width`.
  size_t max_tokens = 0;  // At most `positions`.
  float epsilon = 1e-12F;
  Pooling pooling = Pooling::kMean;
  Precision precision = Precision::kFloat;
};

// Immutable, and so thread-safe. Computes on the calling thread.
class Encoder {
 public:
  // InvalidArgument if the safetensors file at `weights` is damaged or does not fit `config`.
  static absl::StatusOr<Encoder> Load(const EncoderConfig& config, const std::filesystem::path& weights);

  // One vector for each sequence, which must have from 1 to `max_tokens` ids of the vocabulary. Sequences lie
  // end to end, unpadded, and none affects another. Calls `pause` before each layer; it may encode other
  // batches.
  absl::StatusOr<std::vector<Vector>> Encode(std::span<const Tokens> batch,
                                             absl::FunctionRef<void()> pause) const;

  size_t max_tokens() const { return model_.config.max_tokens; }

 private:
  class Loader;

  struct Layer {
    Dense project;  // Query, key and value at once.
    Dense merge_heads;
    LayerNorm attention_norm;
    Dense expand;
    Dense contract;
    LayerNorm output_norm;
  };

  struct Classifier {
    Dense pooler;
    std::vector<float> weights;
    float bias = 0;
  };

  struct Model {
    EncoderConfig config;
    WordTable words;
    std::vector<float> positions;
    std::vector<float> token_types;
    LayerNorm embedding_norm;
    std::vector<Layer> layers;
    std::optional<Classifier> classifier;
  };

  explicit Encoder(Model model) : model_(std::move(model)) {}

  absl::StatusOr<Matrix> LookUp(std::span<const Tokens> batch) const;
  // Leaves a row for each token in `hidden` or, unless the pooling is by mean, one for each sequence.
  void Transform(std::span<const Tokens> batch, Matrix& hidden, absl::FunctionRef<void()> pause) const;
  absl::StatusOr<std::vector<Vector>> Pool(std::span<const Tokens> batch, const Matrix& hidden) const;
  static absl::StatusOr<std::vector<Vector>> Classify(const Classifier& classifier, size_t count,
                                                      const Matrix& hidden);

  Model model_;
};

}  // namespace remora::embed
