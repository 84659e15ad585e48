// The reranker against sentence-transformers, whose answers tests/reference/reranker.py recorded.
#include "embed-client/reranker.h"

#include <gmock/gmock.h>

#include <map>
#include <nlohmann/json.hpp>

#include "embed-client/encoder/model_folder.h"
#include "embed-client/hub.h"
#include "tests/support/status_checks.h"
#include "tests/support/temp_folder.h"
#include "tests/unit/embed-client/helpers.h"
#include "tests/unit/embed-client/recordings.h"
#include "tests/unit/embed-client/tiny_model.h"

namespace remora::embed {
namespace {

using ::testing::FloatNear;
using ::testing::Pointwise;
using Json = nlohmann::json;
using Phase = EmbedderState::Phase;

constexpr const char* kModel = "ms-marco-MiniLM-L6-v2";

std::string QueryOf(const Json& pair) { return Repeated(pair["query"], pair["query_repeat"]); }
std::string TextOf(const Json& pair) { return Repeated(pair["text"], pair["repeat"]); }

class RealRerankerTest : public ::testing::Test {
 protected:
  void SetUp() override {
    ASSERT_OK_AND_ASSIGN(options, OptionsForRealModel(kModel));
    folder = std::filesystem::absolute(LocateModel(options, ModelRole::kReranker).value().folder);
    ASSERT_FALSE(pairs.empty());
  }

  const std::vector<Json> pairs = ReadRecording(kModel);
  EmbedderOptions options;
  std::filesystem::path folder;
};

TEST_F(RealRerankerTest, TokensAndTheirTypesEqualTheReference) {
  ASSERT_OK_AND_ASSIGN(const ModelFolder read, ReadModelFolder(folder, ModelRole::kReranker));
  ASSERT_OK_AND_ASSIGN(const auto tokenizer, MakeTokenizer(read.tokenizer));
  for (const Json& pair : pairs) {
    auto expected = pair["tokens"].get<Tokens>();
    for (size_t i = pair["first_type_count"]; i < expected.size(); ++i) expected[i] |= kSecondText;
    const Tokens query = tokenizer->Tokenize(QueryOf(pair), Reranker::kMaxQueryTokens);
    EXPECT_EQ(tokenizer->Pair(query, TextOf(pair), Reranker::kMaxPairTokens), expected);
  }
}

TEST_F(RealRerankerTest, LogitsMatchTheReference) {
  std::map<std::string, std::pair<std::vector<std::string>, std::vector<float>>> calls;
  for (const Json& pair : pairs) {
    auto& [texts, logits] = calls[QueryOf(pair)];
    texts.push_back(TextOf(pair));
    logits.push_back(pair["logit"]);
  }
  const auto reranker = MakeReranker(options);
  // Named by its path, a model is computed in floats on every CPU.
  const auto in_floats = MakeReranker({.rerank_model = folder});
  float largest = 0;
  for (const auto& [query, call] : calls) {
    const auto& [texts, expected] = call;
    ASSERT_OK_AND_ASSIGN(const std::vector<float> exact, in_floats->Score(query, texts, kNoDeadline));
    EXPECT_THAT(exact, Pointwise(FloatNear(1e-3), expected)) << query;
    ASSERT_OK_AND_ASSIGN(const std::vector<float> logits, reranker->Score(query, texts, kNoDeadline));
    ASSERT_THAT(logits, Pointwise(FloatNear(0.1), expected)) << query;
    for (size_t i = 0; i < logits.size(); ++i) largest = std::max(largest, std::abs(logits[i] - expected[i]));
  }
  RecordProperty("largest_difference", fmt::format("{:.5f}", largest));
  EXPECT_EQ(reranker->state().phase, Phase::kReady);
  reranker->Stop();
  EXPECT_ERROR(reranker->Score("a", {}, kNoDeadline), kCancelled, "stopped");
}

TEST_F(RealRerankerTest, IsRefusedAsAnEmbedder) {
  EXPECT_ERROR(Embed(*MakeEmbedder({.mode = Mode::kLocal, .local_model = folder}), {"a"}), kUnavailable,
               "can rerank but not embed");
}

TEST(RerankerTest, IsOffWithoutAModel) {
  const auto reranker = MakeReranker({.mode = Mode::kLocal});
  EXPECT_EQ(reranker->state().phase, Phase::kOff);
  EXPECT_ERROR(reranker->Score("a", {}, kNoDeadline), kFailedPrecondition, "REMORA_RERANK_MODEL");
}

TEST(RerankerTest, RefusesAnEmbedderAndNamesWhatWouldWork) {
  testing::TempFolder folder;
  for (const auto& [path, content] : TinyModel().Files()) folder.Write(path, content);
  for (const std::string& model :
       std::vector<std::string>{folder.path(), "e5-small-v2", "someone/unpinned"}) {
    const auto reranker = MakeReranker({.rerank_model = model});
    EXPECT_ERROR(reranker->Score("a", {}, kNoDeadline), kUnavailable, kModel) << model;
    EXPECT_EQ(reranker->state().phase, Phase::kFailing);
  }
}

}  // namespace
}  // namespace remora::embed
