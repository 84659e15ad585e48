#include "embed-client/encoder/model_folder.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "common/os/file.h"
#include "common/status.h"

namespace remora::embed {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

// Far above any BERT, and low enough that no size computed from them overflows.
constexpr size_t kMaxExtent = size_t{1} << 20;
// Attention takes memory and time by the square of this.
constexpr size_t kMaxTokens = 2048;

bool Exists(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

// Hands the JSON in `path` to `read`, which may let nlohmann's exceptions report a missing or mistyped field.
template <typename Reader>
absl::Status ReadJson(const fs::path& path, Reader read) {
  ASSIGN_OR_RETURN(const std::string text, ReadFile(path));
  try {
    return Annotate(read(Json::parse(text)), path.string());
  } catch (const Json::exception& error) {
    return InvalidArgument("{} is malformed: {}", path.string(), error.what());
  }
}

template <typename Reader>
absl::Status ReadJsonIfPresent(const fs::path& path, Reader read) {
  return Exists(path) ? ReadJson(path, read) : absl::OkStatus();
}

// These files write null where they mean the default.
template <typename T>
T ValueOr(const Json& object, const char* key, const T& fallback) {
  const auto found = object.find(key);
  return found == object.end() || found->is_null() ? fallback : found->get<T>();
}

absl::StatusOr<size_t> Extent(const Json& object, const char* key, size_t least = 1) {
  const auto found = object.find(key);
  const size_t value = found != object.end() && found->is_number_unsigned() ? found->get<size_t>() : 0;
  if (value >= least && value <= kMaxExtent) return value;
  return InvalidArgument("{} must be a whole number from {} to {}", key, least, kMaxExtent);
}

absl::Status Require(const Json& object, const char* key, const std::string& supported) {
  const std::string value = ValueOr(object, key, supported);
  if (value == supported) return absl::OkStatus();
  return InvalidArgument(R"({} is "{}", but only "{}" is supported)", key, value, supported);
}

absl::Status ReadArchitecture(const Json& json, EncoderConfig& config) {
  RETURN_IF_ERROR(Require(json, "model_type", "bert"));
  RETURN_IF_ERROR(Require(json, "hidden_act", "gelu"));
  RETURN_IF_ERROR(Require(json, "position_embedding_type", "absolute"));
  ASSIGN_OR_RETURN(config.vocabulary_size, Extent(json, "vocab_size"));
  ASSIGN_OR_RETURN(config.positions, Extent(json, "max_position_embeddings", 2));
  ASSIGN_OR_RETURN(config.token_types, Extent(json, "type_vocab_size"));
  ASSIGN_OR_RETURN(config.width, Extent(json, "hidden_size"));
  ASSIGN_OR_RETURN(config.inner_width, Extent(json, "intermediate_size"));
  ASSIGN_OR_RETURN(config.layers, Extent(json, "num_hidden_layers"));
  ASSIGN_OR_RETURN(config.heads, Extent(json, "num_attention_heads"));
  if (config.width % config.heads != 0) return InvalidArgument("num_attention_heads must divide hidden_size");
  config.epsilon = ValueOr(json, "layer_norm_eps", config.epsilon);
  config.max_tokens = config.positions;
  return absl::OkStatus();
}

// A cross-encoder's body would give vectors too, but ones that mean nothing.
absl::Status CheckRole(const Json& json, ModelRole role) {
  const auto classes = ValueOr(json, "architectures", std::vector<std::string>());
  const bool classifies = std::ranges::count(classes, "BertForSequenceClassification") > 0;
  if (classifies && role == ModelRole::kEmbedder) {
    return InvalidArgument("it is a BertForSequenceClassification, which can rerank but not embed");
  }
  if (!classifies && role == ModelRole::kReranker) {
    return InvalidArgument("architectures lacks BertForSequenceClassification, so it cannot rerank");
  }
  return absl::OkStatus();
}

absl::Status ReadTokenizerSettings(const Json& json, const fs::path& folder, ModelFolder& model) {
  const auto kind = ValueOr<std::string>(json, "tokenizer_class", "BertTokenizer");
  const fs::path pieces = folder / "sentencepiece.bpe.model";
  if ((kind.starts_with("XLMRobertaTokenizer") || kind == "PreTrainedTokenizerFast") && Exists(pieces)) {
    model.tokenizer.sentencepiece = pieces;
  } else if (kind != "BertTokenizer" && kind != "BertTokenizerFast") {
    return InvalidArgument(
        R"(tokenizer_class is "{}", but only BERT's WordPiece and XLM-R's sentencepiece.bpe.model are supported)",
        kind);
  }
  TokenizerConfig& config = model.tokenizer;
  config.lower_case = ValueOr(json, "do_lower_case", true);
  config.strip_accents = ValueOr(json, "strip_accents", config.lower_case);
  config.split_ideographs = ValueOr(json, "tokenize_chinese_chars", true);
  const auto read_token = [&](const char* key, std::string& token) {
    const bool wrapped = json.contains(key) && json.at(key).is_object();
    token = wrapped ? ValueOr(json.at(key), "content", token) : ValueOr(json, key, token);
  };
  read_token("cls_token", config.first_token);
  read_token("sep_token", config.last_token);
  read_token("unk_token", config.unknown_token);
  read_token("pad_token", config.padding_token);
  read_token("mask_token", config.mask_token);

  // "No limit" is written as 1e30.
  const auto positions = static_cast<double>(model.encoder.positions);
  model.encoder.max_tokens =
      static_cast<size_t>(std::clamp(ValueOr(json, "model_max_length", positions), 2.0, positions));
  return absl::OkStatus();
}

absl::Status ReadSentenceSettings(const Json& json, ModelFolder& model) {
  if (ValueOr(json, "do_lower_case", false)) {
    if (!model.tokenizer.sentencepiece.empty()) return InvalidArgument("do_lower_case needs WordPiece");
    model.tokenizer.lower_case = true;
  }
  if (json.contains("max_seq_length") && !json.at("max_seq_length").is_null()) {
    ASSIGN_OR_RETURN(const size_t limit, Extent(json, "max_seq_length", 2));
    model.encoder.max_tokens = std::min(limit, model.encoder.positions);
  }
  return absl::OkStatus();
}

// As `encode_query` and `encode_document` choose them.
absl::Status ReadPrompts(const Json& json, Prompts& prompts) {
  const Json named = ValueOr(json, "prompts", Json::object());
  const auto usual = ValueOr<std::string>(json, "default_prompt_name", "");
  const auto first_of = [&](std::initializer_list<const char*> names) {
    for (const char* name : names) {
      if (auto prompt = ValueOr<std::string>(named, name, ""); !prompt.empty()) return prompt;
    }
    return std::string();
  };
  prompts = {.query = first_of({"query", usual.c_str()}),
             .document = first_of({"document", "passage", "corpus", usual.c_str()})};
  return absl::OkStatus();
}

// Older files have a flag for each mode; newer ones name it.
absl::Status ReadPooling(const Json& json, ModelFolder& model) {
  if (!ValueOr(json, "include_prompt", true) && !(model.prompts.query + model.prompts.document).empty()) {
    return InvalidArgument("include_prompt is false, but only pooling over the prompt too is supported");
  }
  static constexpr std::string_view kFlag = "pooling_mode_";
  std::vector<std::string> modes;
  for (const auto& [key, value] : json.get_ref<const Json::object_t&>()) {
    if (key == "pooling_mode") modes.push_back(value.get<std::string>());
    if (key.starts_with(kFlag) && value.get<bool>()) modes.push_back(key.substr(kFlag.size()));
  }
  const std::string mode = fmt::format("{}", fmt::join(modes, " and "));
  if (mode == "mean" || mode == "mean_tokens") {
    model.encoder.pooling = Pooling::kMean;
  } else if (mode == "cls" || mode == "cls_token") {
    model.encoder.pooling = Pooling::kFirstToken;
  } else {
    return InvalidArgument(R"(the pooling is "{}", but only mean and CLS pooling are supported)", mode);
  }
  return absl::OkStatus();
}

absl::Status ReadModules(const Json& json, const fs::path& folder, ModelFolder& model) {
  for (const Json& module : json.get_ref<const Json::array_t&>()) {
    const auto type = module.at("type").get<std::string>();
    if (type.ends_with(".Pooling")) {
      RETURN_IF_ERROR(ReadJson(folder / module.at("path").get<std::string>() / "config.json",
                               [&](const Json& settings) { return ReadPooling(settings, model); }));
    } else if (!type.ends_with(".Transformer") && !type.ends_with(".Normalize")) {
      return InvalidArgument("the module {} is not supported", type);
    }
  }
  return absl::OkStatus();
}

absl::Status ReadVocabularyTable(const Json& json, std::vector<std::string>& vocabulary) {
  RETURN_IF_ERROR(Require(json.at("model"), "type", "WordPiece"));
  const auto& table = json.at("model").at("vocab").get_ref<const Json::object_t&>();
  vocabulary.resize(table.size());
  for (const auto& [piece, id] : table) {
    if (id.get<size_t>() >= vocabulary.size()) return InvalidArgument("the token ids have gaps");
    vocabulary[id.get<size_t>()] = piece;
  }
  return absl::OkStatus();
}

absl::Status ReadVocabulary(const fs::path& folder, TokenizerConfig& config) {
  RETURN_IF_ERROR(ReadJsonIfPresent(folder / "added_tokens.json", [](const Json& json) {
    return json.empty() ? absl::OkStatus() : InvalidArgument("added tokens are not supported");
  }));
  if (!config.sentencepiece.empty()) return absl::OkStatus();
  std::vector<std::string>& vocabulary = config.vocabulary;
  if (!Exists(folder / "vocab.txt") && Exists(folder / "tokenizer.json")) {
    return ReadJson(folder / "tokenizer.json",
                    [&](const Json& json) { return ReadVocabularyTable(json, vocabulary); });
  }
  ASSIGN_OR_RETURN(const std::string text, ReadFile(folder / "vocab.txt"));
  for (const absl::string_view line : absl::StrSplit(absl::StripTrailingAsciiWhitespace(text), '\n')) {
    vocabulary.emplace_back(absl::StripTrailingAsciiWhitespace(line));
  }
  return absl::OkStatus();
}

absl::Status ReadEmbedder(const fs::path& folder, ModelFolder& model) {
  RETURN_IF_ERROR(ReadJsonIfPresent(folder / "sentence_bert_config.json",
                                    [&](const Json& json) { return ReadSentenceSettings(json, model); }));
  RETURN_IF_ERROR(ReadJsonIfPresent(folder / "config_sentence_transformers.json",
                                    [&](const Json& json) { return ReadPrompts(json, model.prompts); }));
  return ReadJsonIfPresent(folder / "modules.json",
                           [&](const Json& json) { return ReadModules(json, folder, model); });
}

absl::Status ReadReranker(const fs::path& folder, ModelFolder& model) {
  model.encoder.pooling = Pooling::kClassifier;
  if (!model.tokenizer.sentencepiece.empty() || model.encoder.token_types < 2 ||
      model.encoder.max_tokens < 4) {
    return InvalidArgument(
        "the model in {} cannot read pairs as BERT does, with WordPiece and two token types",
        folder.string());
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<ModelFolder> ReadModelFolder(const fs::path& folder, ModelRole role) {
  ModelFolder model{.weights = folder / "model.safetensors"};
  RETURN_IF_ERROR(ReadJson(folder / "config.json", [&](const Json& json) {
    RETURN_IF_ERROR(ReadArchitecture(json, model.encoder));
    return CheckRole(json, role);
  }));
  RETURN_IF_ERROR(ReadJsonIfPresent(folder / "tokenizer_config.json", [&](const Json& json) {
    return ReadTokenizerSettings(json, folder, model);
  }));
  RETURN_IF_ERROR(role == ModelRole::kReranker ? ReadReranker(folder, model) : ReadEmbedder(folder, model));
  RETURN_IF_ERROR(ReadVocabulary(folder, model.tokenizer));
  if (model.encoder.max_tokens > kMaxTokens) {
    return InvalidArgument(
        "the model in {} reads {} tokens; set max_seq_length in sentence_bert_config.json to {} or less",
        folder.string(), model.encoder.max_tokens, kMaxTokens);
  }
  model.tokenizer.vocabulary_size = model.encoder.vocabulary_size;
  return model;
}

}  // namespace remora::embed
