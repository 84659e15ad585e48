// The default model against sentence-transformers, whose answers tests/reference/embeddings.py recorded.
#include <absl/strings/escaping.h>
#include <gmock/gmock.h>

#include <cmath>
#include <cstdlib>
#include <fstream>
#include <nlohmann/json.hpp>
#include <thread>

#include "embed-client/hub.h"
#include "embed-client/model_folder.h"
#include "tests/support/status_checks.h"
#include "tests/unit/embed/helpers.h"

namespace remora::embed {
namespace {

using ::testing::FloatNear;
using ::testing::Pointwise;

struct Case {
  std::string name;
  std::string text;
  Tokens tokens;
  Vector vector;  // Empty if only the tokens were recorded.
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

std::vector<Case> ReadCases() {
  std::vector<Case> cases;
  std::ifstream file(REMORA_EMBED_REFERENCE);
  for (std::string line; std::getline(file, line);) {
    const auto json = nlohmann::json::parse(line);
    Case& added = cases.emplace_back(Case{.name = json["name"],
                                          .tokens = json["tokens"].get<Tokens>(),
                                          .vector = DecodeFractions(json.value("vector", ""))});
    for (int i = 0; i < json["repeat"]; ++i) added.text += json["text"].get<std::string>();
  }
  return cases;
}

class RealModelTest : public ::testing::Test {
 protected:
  void SetUp() override {
    const char* models =
        std::getenv("REMORA_TEST_MODELS");  // NOLINT(concurrency-mt-unsafe): no thread runs yet.
    ASSERT_NE(models, nullptr)
        << "set REMORA_TEST_MODELS to a models folder, or run scripts/test, which does";
    ASSERT_OK_AND_ASSIGN(
        const ModelSource source,
        LocateModel({.local_model = "sentence-transformers/all-MiniLM-L6-v2", .models_folder = models}));
    ASSERT_TRUE(IsFetched(source)) << "the model is missing from " << source.folder
                                   << "; scripts/test fetches it";
    // Named by its path, the folder is never written.
    options.local_model = std::filesystem::absolute(source.folder);
    ASSERT_FALSE(cases.empty());
    for (const Case& each : cases) texts.push_back(each.text);
  }

  const std::vector<Case> cases = ReadCases();
  std::vector<std::string> texts;
  EmbedderOptions options{.mode = Mode::kLocal, .cache_size = 0};
};

TEST_F(RealModelTest, TokensEqualTheReference) {
  ASSERT_OK_AND_ASSIGN(const ModelFolder folder, ReadModelFolder(options.local_model));
  ASSERT_OK_AND_ASSIGN(const Tokenizer tokenizer, Tokenizer::Create(folder.tokenizer));
  for (const Case& each : cases) EXPECT_EQ(tokenizer.Tokenize(each.text), each.tokens) << each.name;
}

TEST_F(RealModelTest, VectorsMatchTheReference) {
  ASSERT_OK_AND_ASSIGN(const Embeddings result, Embed(*MakeEmbedder(options), texts));
  for (size_t i = 0; i < cases.size(); ++i) {
    if (cases[i].vector.empty()) continue;
    EXPECT_GT(Cosine(result.vectors[i], cases[i].vector), 0.9999) << cases[i].name;
    EXPECT_THAT(result.vectors[i], Pointwise(FloatNear(1e-4), cases[i].vector)) << cases[i].name;
  }
}

// Every store holds this vector as the model's identity.
TEST_F(RealModelTest, TheProbeNeverChanges) {
  ASSERT_EQ(cases.front().name, "probe");
  ASSERT_OK_AND_ASSIGN(const Embeddings result, Embed(*MakeEmbedder(options), {}));
  EXPECT_THAT(result.model->probe, Pointwise(FloatNear(1e-4), cases.front().vector));
}

TEST_F(RealModelTest, AVectorDoesNotDependOnItsCompany) {
  const auto embedder = MakeEmbedder(options);
  ASSERT_OK_AND_ASSIGN(const Embeddings together, Embed(*embedder, texts, Purpose::kBackground));
  std::vector<std::jthread> callers;
  callers.reserve(texts.size());
  for (size_t i = 0; i < texts.size(); ++i) {
    callers.emplace_back([&, i] {
      ASSERT_OK_AND_ASSIGN(const Embeddings alone, Embed(*embedder, {texts[i]}, static_cast<Purpose>(i % 3)));
      EXPECT_THAT(alone.vectors[0], Pointwise(FloatNear(1e-5), together.vectors[i])) << cases[i].name;
      EXPECT_EQ(alone.model, together.model);
    });
  }
}

TEST_F(RealModelTest, StartsNoThreadsButItsWorkers) {
  const auto threads = [] {
    return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
  };
  const auto limit = threads() + std::min(std::thread::hardware_concurrency(), 4U);
  const auto embedder = MakeEmbedder(options);
  ASSERT_OK(Embed(*embedder, texts));
  EXPECT_TRUE(Eventually([&] { return threads() <= limit; }));
}

}  // namespace
}  // namespace remora::embed
