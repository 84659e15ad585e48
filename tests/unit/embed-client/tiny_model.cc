#include "tests/unit/embed-client/tiny_model.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <numbers>
#include <numeric>
#include <random>

namespace remora::embed {
namespace {

// No multiple of any register's width.
constexpr size_t kWidth = 21;
constexpr size_t kInnerWidth = 37;
constexpr size_t kHeads = 3;
constexpr size_t kLayers = 2;
constexpr size_t kPositions = 160;
constexpr double kEpsilon = 1e-3;

std::string Vocabulary() {
  std::string lines = "[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\n";
  for (const char* prefix : {"", "##"}) {
    for (char letter = 'a'; letter <= 'z'; ++letter) lines += fmt::format("{}{}\n", prefix, letter);
  }
  return lines;
}

}  // namespace

std::string SafetensorsFile(std::string_view header, std::string_view data) {
  std::string file;
  for (int shift = 0; shift < 64; shift += 8) file += static_cast<char>(uint64_t{header.size()} >> shift);
  return file.append(header).append(data);
}

TinyModel::TinyModel(uint32_t seed) {
  std::mt19937 random(seed);
  const auto add = [&](const std::string& name, const std::vector<size_t>& shape, float mean = 0) {
    std::vector<float> values(std::accumulate(shape.begin(), shape.end(), size_t{1}, std::multiplies()));
    for (float& value : values) value = std::normal_distribution<float>(mean, 0.25F)(random);
    tensors_[name] = {.shape = shape, .values = values};
  };
  const auto add_linear = [&](const std::string& name, size_t inputs, size_t outputs) {
    add(name + ".weight", {outputs, inputs});
    add(name + ".bias", {outputs});
  };
  const auto add_norm = [&](const std::string& name) {
    add(name + ".weight", {kWidth}, 1);
    add(name + ".bias", {kWidth});
  };
  add("embeddings.word_embeddings.weight", {kVocabularySize, kWidth});
  add("embeddings.position_embeddings.weight", {kPositions, kWidth});
  add("embeddings.token_type_embeddings.weight", {2, kWidth});
  add_norm("embeddings.LayerNorm");
  for (size_t i = 0; i < kLayers; ++i) {
    const std::string layer = fmt::format("encoder.layer.{}.", i);
    for (const char* part : {"self.query", "self.key", "self.value", "output.dense"}) {
      add_linear(layer + "attention." + part, kWidth, kWidth);
    }
    add_norm(layer + "attention.output.LayerNorm");
    add_linear(layer + "intermediate.dense", kWidth, kInnerWidth);
    add_linear(layer + "output.dense", kInnerWidth, kWidth);
    add_norm(layer + "output.LayerNorm");
  }
}

std::map<std::string, std::string> TinyModel::Files(std::string_view prefix) const {
  std::string header = R"({"__metadata__": {"format": "pt"})";
  std::string data;
  for (const auto& [name, tensor] : tensors_) {
    const size_t begin = data.size();
    data.append(reinterpret_cast<const char*>(tensor.values.data()), tensor.values.size() * sizeof(float));
    header += fmt::format(R"(, "{}{}": {{"dtype": "F32", "shape": [{}], "data_offsets": [{}, {}]}})", prefix,
                          name, fmt::join(tensor.shape, ","), begin, data.size());
  }
  return {
      {"config.json",
       fmt::format(R"({{"model_type": "bert", "hidden_act": "gelu", "vocab_size": {}, "hidden_size": {},
                        "intermediate_size": {}, "num_attention_heads": {}, "num_hidden_layers": {},
                        "max_position_embeddings": {}, "type_vocab_size": 2, "layer_norm_eps": {}}})",
                   kVocabularySize, kWidth, kInnerWidth, kHeads, kLayers, kPositions, kEpsilon)},
      {"modules.json", R"([{"type": "sentence_transformers.models.Transformer", "path": ""},
                           {"type": "sentence_transformers.models.Pooling", "path": "1_Pooling"}])"},
      {"1_Pooling/config.json", R"({"pooling_mode_cls_token": false, "pooling_mode_mean_tokens": true})"},
      {"sentence_bert_config.json", fmt::format(R"({{"max_seq_length": {}}})", kMaxTokens)},
      {"tokenizer_config.json", R"({"tokenizer_class": "BertTokenizer", "strip_accents": null})"},
      {"vocab.txt", Vocabulary()},
      {"model.safetensors", SafetensorsFile(header + "}", data)},
  };
}

Vector TinyModel::Encode(const Tokens& tokens, Pooling pooling) const {
  const auto row_of = [&](const std::string& table, size_t row) {
    const float* values = &tensors_.at("embeddings." + table + "_embeddings.weight").values.at(row * kWidth);
    return std::vector<double>(values, values + kWidth);
  };
  Rows hidden;
  Rows places;
  for (const int32_t token : tokens) {
    hidden.push_back(row_of("word", token));
    places.push_back(row_of("position", places.size()));
    for (size_t i = 0; const double type : row_of("token_type", 0)) places.back()[i++] += type;
  }
  hidden = AddAndNorm("embeddings.LayerNorm", hidden, places);

  for (size_t i = 0; i < kLayers; ++i) {
    const std::string layer = fmt::format("encoder.layer.{}.", i);
    const Rows attended = Linear(layer + "attention.output.dense", Attend(layer + "attention.self.", hidden));
    hidden = AddAndNorm(layer + "attention.output.LayerNorm", hidden, attended);
    Rows inner = Linear(layer + "intermediate.dense", hidden);
    for (std::vector<double>& row : inner) {
      for (double& x : row) x *= (1 + std::erf(x / std::numbers::sqrt2)) / 2;
    }
    hidden = AddAndNorm(layer + "output.LayerNorm", hidden, Linear(layer + "output.dense", inner));
  }

  if (pooling == Pooling::kFirstToken) hidden.resize(1);
  Vector sum(kWidth);
  for (const std::vector<double>& row : hidden) {
    for (size_t i = 0; i < kWidth; ++i) sum[i] += static_cast<float>(row[i]);
  }
  const float length = std::sqrt(std::inner_product(sum.begin(), sum.end(), sum.begin(), 0.0F));
  for (float& x : sum) x /= length;
  return sum;
}

TinyModel::Rows TinyModel::Linear(const std::string& name, const Rows& input) const {
  const std::vector<float>& weights = tensors_.at(name + ".weight").values;
  const std::vector<float>& biases = tensors_.at(name + ".bias").values;
  Rows output;
  for (const std::vector<double>& row : input) {
    std::vector<double>& out = output.emplace_back();
    for (size_t i = 0; i < biases.size(); ++i) {
      out.push_back(std::inner_product(row.data(), row.data() + row.size(), &weights[i * row.size()],
                                       double{biases[i]}));
    }
  }
  return output;
}

TinyModel::Rows TinyModel::AddAndNorm(const std::string& name, Rows a, const Rows& b) const {
  const std::vector<float>& scale = tensors_.at(name + ".weight").values;
  const std::vector<float>& shift = tensors_.at(name + ".bias").values;
  for (size_t token = 0; token < a.size(); ++token) {
    std::vector<double>& row = a[token];
    for (size_t i = 0; i < kWidth; ++i) row[i] += b[token][i];
    const double mean = std::accumulate(row.begin(), row.end(), 0.0) / kWidth;
    for (double& x : row) x -= mean;
    const double variance = std::inner_product(row.begin(), row.end(), row.begin(), 0.0) / kWidth;
    for (size_t i = 0; i < kWidth; ++i)
      row[i] = row[i] / std::sqrt(variance + kEpsilon) * scale[i] + shift[i];
  }
  return a;
}

TinyModel::Rows TinyModel::Attend(const std::string& name, const Rows& input) const {
  constexpr size_t kHeadWidth = kWidth / kHeads;
  const Rows queries = Linear(name + "query", input);
  const Rows keys = Linear(name + "key", input);
  const Rows values = Linear(name + "value", input);
  Rows output(input.size(), std::vector<double>(kWidth));
  for (size_t head = 0; head < kWidth; head += kHeadWidth) {
    for (size_t token = 0; token < input.size(); ++token) {
      const double* query = &queries[token][head];
      std::vector<double> weights;
      for (const std::vector<double>& key : keys) {
        weights.push_back(
            std::exp(std::inner_product(query, query + kHeadWidth, &key[head], 0.0) / std::sqrt(kHeadWidth)));
      }
      const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
      for (size_t other = 0; other < input.size(); ++other) {
        for (size_t i = head; i < head + kHeadWidth; ++i)
          output[token][i] += weights[other] / total * values[other][i];
      }
    }
  }
  return output;
}

}  // namespace remora::embed
