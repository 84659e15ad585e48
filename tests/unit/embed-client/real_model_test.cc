// The catalogue's embedders against sentence-transformers, whose answers tests/reference/embeddings.py
// recorded.
#include <absl/strings/escaping.h>
#include <gmock/gmock.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <thread>

#include "embed-client/encoder/model_folder.h"
#include "embed-client/encoder/unit_vector.h"
#include "embed-client/hub.h"
#include "tests/support/status_checks.h"
#include "tests/unit/embed-client/helpers.h"
#include "tests/unit/embed-client/recordings.h"

namespace remora::embed {
namespace {

using ::testing::FloatNear;
using ::testing::Pointwise;

struct Case {
  std::string name;
  std::string text;
  Tokens tokens;
  Vector vector;  // Empty if only the tokens were recorded.
  Vector query_vector;
};

Vector DecodeFractions(const std::string& base64) {
  std::string bytes;
  EXPECT_TRUE(absl::Base64Unescape(base64, &bytes));
  Vector vector;
  for (size_t i = 0; i + 1 < bytes.size(); i += 2) {
    const int fraction = static_cast<int8_t>(bytes[i]) * 256 + static_cast<uint8_t>(bytes[i + 1]);
    vector.push_back(static_cast<float>(fraction) / 32767);
  }
  return vector;
}

std::vector<Case> ReadCases(std::string_view model) {
  std::vector<Case> cases;
  for (const nlohmann::json& json : ReadRecording(model)) {
    const std::string vector = json.value("vector", "");
    cases.push_back({.name = json["name"],
                     .text = Repeated(json["text"], json["repeat"]),
                     .tokens = json["tokens"].get<Tokens>(),
                     .vector = DecodeFractions(vector),
                     .query_vector = DecodeFractions(json.value("query_vector", vector))});
  }
  return cases;
}

class RealModelTest : public ::testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    ASSERT_OK_AND_ASSIGN(options, OptionsForRealModel(GetParam()));
    ASSERT_FALSE(cases.empty());
    for (const Case& each : cases) texts.push_back(each.text);
  }

  const std::vector<Case> cases = ReadCases(GetParam());
  std::vector<std::string> texts;
  EmbedderOptions options;
};

INSTANTIATE_TEST_SUITE_P(Catalogue, RealModelTest,
                         ::testing::Values("all-MiniLM-L6-v2", "e5-small-v2",
                                           "paraphrase-multilingual-MiniLM-L12-v2"));

TEST_P(RealModelTest, TokensEqualTheReference) {
  ASSERT_OK_AND_ASSIGN(const ModelFolder folder, ReadModelFolder(LocateModel(options).value().folder));
  ASSERT_OK_AND_ASSIGN(const auto tokenizer, MakeTokenizer(folder.tokenizer));
  for (const Case& each : cases)
    EXPECT_EQ(tokenizer->Tokenize(each.text, folder.encoder.max_tokens), each.tokens) << each.name;
}

// Named by its path, a model is computed in floats on every CPU.
TEST_P(RealModelTest, VectorsInFloatsMatchTheReferenceClosely) {
  const ModelSource source = LocateModel(options).value();
  options.local_model = std::filesystem::absolute(source.folder);
  const auto embedder = MakeEmbedder(options);
  for (const Case& each : cases) {
    if (each.vector.empty()) continue;
    ASSERT_OK_AND_ASSIGN(const Embeddings result, Embed(*embedder, {each.text}));
    EXPECT_THAT(result.vectors[0], Pointwise(FloatNear(1e-4), each.vector)) << each.name;
  }
}

TEST_P(RealModelTest, VectorsMatchTheReference) {
  const auto embedder = MakeEmbedder(options);
  double lowest = 1;
  for (const Purpose purpose : {Purpose::kDocument, Purpose::kQuery}) {
    ASSERT_OK_AND_ASSIGN(const Embeddings result, Embed(*embedder, texts, purpose));
    for (size_t i = 0; i < cases.size(); ++i) {
      Vector expected = purpose == Purpose::kQuery ? cases[i].query_vector : cases[i].vector;
      if (!Normalize(expected)) continue;
      const double cosine = Cosine(result.vectors[i], expected);
      EXPECT_GT(cosine, 0.9999) << cases[i].name;
      lowest = std::min(lowest, cosine);
    }
  }
  RecordProperty("lowest_cosine", fmt::format("{:.7f}", lowest));
}

// Every store holds this vector as the model's identity.
TEST_P(RealModelTest, TheProbeNeverChanges) {
  ASSERT_EQ(cases.front().name, "probe");
  ASSERT_OK_AND_ASSIGN(const Embeddings result, Embed(*MakeEmbedder(options), {}));
  EXPECT_GT(Cosine(result.model->probe, cases.front().vector), 0.9999);
}

TEST_P(RealModelTest, AVectorDoesNotDependOnItsCompany) {
  const auto embedder = MakeEmbedder(options);
  ASSERT_OK_AND_ASSIGN(const Embeddings together, Embed(*embedder, texts, Purpose::kBackground));
  std::vector<std::jthread> callers;
  callers.reserve(texts.size());
  for (size_t i = 0; i < texts.size(); ++i) {
    callers.emplace_back([&, i] {
      ASSERT_OK_AND_ASSIGN(
          const Embeddings alone,
          Embed(*embedder, {texts[i]}, i % 2 == 0 ? Purpose::kDocument : Purpose::kBackground));
      EXPECT_GT(Cosine(alone.vectors[0], together.vectors[i]), 0.9999) << cases[i].name;
      EXPECT_EQ(alone.model, together.model);
    });
  }
}

TEST_P(RealModelTest, StartsNoThreadsButItsWorkers) {
  const auto threads = [] {
    return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
  };
  // And the one that reloads a damaged model.
  const auto limit = threads() + 1 + std::min(std::thread::hardware_concurrency(), 4U);
  const auto embedder = MakeEmbedder(options);
  ASSERT_OK(Embed(*embedder, texts));
  EXPECT_TRUE(Eventually([&] { return threads() <= limit; }));
}

}  // namespace
}  // namespace remora::embed
