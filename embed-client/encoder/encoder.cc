#include "embed-client/encoder/encoder.h"

#include <algorithm>
#include <cmath>
#include <exception>
#include <functional>
#include <numeric>
#include <string>
#include <utility>

#include "common/status.h"
#include "embed-client/encoder/attention.h"
#include "embed-client/encoder/safetensors.h"
#include "embed-client/encoder/unit_vector.h"

namespace remora::embed {
namespace {

// The row of each sequence's first token.
Matrix FirstRows(std::span<const Tokens> batch, const Matrix& all) {
  Matrix firsts(batch.size(), all.columns());
  for (size_t i = 0, first = 0; i < batch.size(); first += batch[i++].size()) {
    std::ranges::copy(all.row(first), firsts.row(i).begin());
  }
  return firsts;
}

}  // namespace

// Knows the names under which `transformers` saves a BERT.
class Encoder::Loader {
 public:
  Loader(const EncoderConfig& config, std::filesystem::path path, Safetensors file)
      : config_(config),
        path_(std::move(path)),
        file_(std::move(file)),
        prefix_(file_.Contains("bert.embeddings.word_embeddings.weight") ? "bert." : "") {}

  absl::StatusOr<Model> Load() {
    const size_t width = config_.width;
    ASSIGN_OR_RETURN(WordTable words, WordTable::Open(path_, prefix_ + "embeddings.word_embeddings.weight",
                                                      config_.vocabulary_size, width));
    ASSIGN_OR_RETURN(auto positions,
                     Read("embeddings.position_embeddings.weight", {config_.positions, width}));
    ASSIGN_OR_RETURN(auto types,
                     Read("embeddings.token_type_embeddings.weight", {config_.token_types, width}));
    ASSIGN_OR_RETURN(LayerNorm norm, LoadNorm("embeddings.LayerNorm"));

    std::vector<Layer> layers;
    for (size_t i = 0; i < config_.layers; ++i) {
      ASSIGN_OR_RETURN(Layer layer, LoadLayer(fmt::format("encoder.layer.{}.", i)));
      layers.push_back(std::move(layer));
    }
    std::optional<Classifier> classifier;
    if (config_.pooling == Pooling::kClassifier) {
      ASSIGN_OR_RETURN(classifier, LoadClassifier());
    }
    return Model{.config = config_,
                 .words = std::move(words),
                 .positions = std::move(positions),
                 .token_types = std::move(types),
                 .embedding_norm = std::move(norm),
                 .layers = std::move(layers),
                 .classifier = std::move(classifier)};
  }

 private:
  absl::StatusOr<Layer> LoadLayer(const std::string& layer) {
    using enum Dense::Then;
    const size_t width = config_.width;
    const size_t inner = config_.inner_width;
    const std::string self = layer + "attention.self.";
    ASSIGN_OR_RETURN(Dense project,
                     LoadDense({self + "query", self + "key", self + "value"}, width, width, kStore));
    ASSIGN_OR_RETURN(Dense merge, LoadDense({layer + "attention.output.dense"}, width, width, kAddToOutput));
    ASSIGN_OR_RETURN(LayerNorm attention_norm, LoadNorm(layer + "attention.output.LayerNorm"));
    ASSIGN_OR_RETURN(Dense expand, LoadDense({layer + "intermediate.dense"}, width, inner, kGelu));
    ASSIGN_OR_RETURN(Dense contract, LoadDense({layer + "output.dense"}, inner, width, kAddToOutput));
    ASSIGN_OR_RETURN(LayerNorm output_norm, LoadNorm(layer + "output.LayerNorm"));
    return Layer{std::move(project), std::move(merge),    std::move(attention_norm),
                 std::move(expand),  std::move(contract), std::move(output_norm)};
  }

  absl::StatusOr<Classifier> LoadClassifier() {
    ASSIGN_OR_RETURN(Dense pooler,
                     LoadDense({"pooler.dense"}, config_.width, config_.width, Dense::Then::kStore));
    ASSIGN_OR_RETURN(auto weights, file_.Read("classifier.weight", {1, config_.width}));
    ASSIGN_OR_RETURN(const auto bias, file_.Read("classifier.bias", {1}));
    return Classifier{.pooler = std::move(pooler), .weights = std::move(weights), .bias = bias.front()};
  }

  // Several `names` become one layer whose outputs lie side by side.
  absl::StatusOr<Dense> LoadDense(std::initializer_list<std::string> names, size_t inputs, size_t outputs,
                                  Dense::Then then) {
    std::vector<float> weights;
    std::vector<float> biases;
    for (const std::string& name : names) {
      ASSIGN_OR_RETURN(const auto weight, Read(name + ".weight", {outputs, inputs}));
      ASSIGN_OR_RETURN(const auto bias, Read(name + ".bias", {outputs}));
      weights.insert(weights.end(), weight.begin(), weight.end());
      biases.insert(biases.end(), bias.begin(), bias.end());
    }
    return Dense(weights, biases, then, config_.precision);
  }

  absl::StatusOr<LayerNorm> LoadNorm(const std::string& name) {
    ASSIGN_OR_RETURN(const auto scale, Read(name + ".weight", {config_.width}));
    ASSIGN_OR_RETURN(const auto shift, Read(name + ".bias", {config_.width}));
    return LayerNorm(scale, shift, config_.epsilon);
  }

  absl::StatusOr<std::vector<float>> Read(const std::string& name, const Safetensors::Shape& shape) {
    return file_.Read(prefix_ + name, shape);
  }

  const EncoderConfig& config_;
  const std::filesystem::path path_;
  Safetensors file_;
  const std::string prefix_;
};

absl::StatusOr<Encoder> Encoder::Load(const EncoderConfig& config, const std::filesystem::path& weights) {
  try {
    absl::StatusOr<Safetensors> file = Safetensors::Open(weights);
    absl::StatusOr<Model> model =
        file.ok() ? Loader(config, weights, *std::move(file)).Load() : file.status();
    if (!model.ok()) return Annotate(model.status(), weights.string());
    return Encoder(*std::move(model));
  } catch (const std::exception& error) {
    return Unavailable("cannot prepare the model: {}", error.what());
  }
}

absl::StatusOr<std::vector<Vector>> Encoder::Encode(std::span<const Tokens> batch,
                                                    absl::FunctionRef<void()> pause) const {
  try {
    ASSIGN_OR_RETURN(Matrix hidden, LookUp(batch));
    Transform(batch, hidden, pause);
    return model_.classifier ? Classify(*model_.classifier, batch.size(), hidden) : Pool(batch, hidden);
  } catch (const std::exception& error) {
    return Unavailable("cannot run the model: {}", error.what());
  }
}

absl::StatusOr<Matrix> Encoder::LookUp(std::span<const Tokens> batch) const {
  const size_t width = model_.config.width;
  std::vector<size_t> ids;
  for (const Tokens& tokens : batch) {
    for (const int32_t token : tokens) ids.push_back(static_cast<size_t>(token & ~kSecondText));
  }
  Matrix hidden(ids.size(), width);
  RETURN_IF_ERROR(model_.words.Read(ids, {hidden.row(0).data(), ids.size() * width}));
  for (size_t row = 0; const Tokens& tokens : batch) {
    for (size_t position = 0; position < tokens.size(); ++position) {
      const float* place = &model_.positions[position * width];
      const float* type = &model_.token_types[(tokens[position] & kSecondText) != 0 ? width : 0];
      const std::span<float> sum = hidden.row(row++);
      for (size_t i = 0; i < width; ++i) sum[i] += place[i] + type[i];
    }
  }
  model_.embedding_norm.Apply(hidden);
  return hidden;
}

void Encoder::Transform(std::span<const Tokens> batch, Matrix& hidden,
                        absl::FunctionRef<void()> pause) const {
  Matrix projections(hidden.rows(), 3 * hidden.columns());
  Matrix attended(hidden.rows(), hidden.columns());
  Matrix inner(hidden.rows(), model_.config.inner_width);
  for (const Layer& layer : model_.layers) {
    pause();
    const bool firsts_only = &layer == &model_.layers.back() && model_.config.pooling != Pooling::kMean;
    layer.project.Apply(hidden, projections);
    for (size_t first = 0; const Tokens& tokens : batch) {
      Attend({.tokens = tokens.size(),
              .attending = firsts_only ? 1 : tokens.size(),
              .heads = model_.config.heads,
              .width = hidden.columns()},
             projections.row(first).data(), attended.row(first).data());
      first += tokens.size();
    }
    if (firsts_only) {
      hidden = FirstRows(batch, hidden);
      attended = FirstRows(batch, attended);
      inner = Matrix(batch.size(), inner.columns());
    }
    layer.merge_heads.Apply(attended, hidden);
    layer.attention_norm.Apply(hidden);
    layer.expand.Apply(hidden, inner);
    layer.contract.Apply(inner, hidden);
    layer.output_norm.Apply(hidden);
  }
}

absl::StatusOr<std::vector<Vector>> Encoder::Classify(const Classifier& classifier, size_t count,
                                                      const Matrix& hidden) {
  Matrix pooled(count, hidden.columns());
  classifier.pooler.Apply(hidden, pooled);
  std::vector<Vector> logits;
  for (size_t row = 0; row < count; ++row) {
    const float logit = std::inner_product(
        classifier.weights.begin(), classifier.weights.end(), pooled.row(row).begin(), classifier.bias,
        std::plus(), [](float weight, float value) { return weight * std::tanh(value); });
    if (!std::isfinite(logit))
      return Unavailable("the model gave a non-finite score; its weights are damaged");
    logits.push_back({logit});
  }
  return logits;
}

absl::StatusOr<std::vector<Vector>> Encoder::Pool(std::span<const Tokens> batch, const Matrix& hidden) const {
  std::vector<Vector> vectors;
  for (size_t first = 0; const Tokens& tokens : batch) {
    // A sum will do for the mean, as it is about to be normalised.
    Vector& sum = vectors.emplace_back(hidden.columns());
    const size_t pooled = model_.config.pooling == Pooling::kMean ? tokens.size() : 1;
    for (size_t row = first; row < first + pooled; ++row) {
      std::ranges::transform(sum, hidden.row(row), sum.begin(), std::plus());
    }
    if (!Normalize(sum))
      return Unavailable("the model gave a zero or non-finite vector; its weights are damaged");
    first += pooled;
  }
  return vectors;
}

}  // namespace remora::embed
