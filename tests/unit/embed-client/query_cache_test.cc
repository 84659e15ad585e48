#include "embed-client/query_cache.h"

#include <gtest/gtest.h>

#include "tests/support/status_checks.h"
#include "tests/unit/embed-client/helpers.h"

namespace remora::embed {
namespace {

// Every vector is the number of the call that made it.
struct CountingBackend final : Backend {
  absl::StatusOr<Embeddings> Embed(std::span<const std::string> texts, Purpose /*purpose*/,
                                   absl::Time /*deadline*/) override {
    Embeddings result{.vectors = std::vector(texts.size(), Vector{++calls}), .model = current};
    if (std::exchange(swap_during_call, false)) Swap();
    return result;
  }
  EmbedderState state() const override { return {}; }
  void Stop() override {}
  std::shared_ptr<const ModelIdentity> model() const override { return current; }
  void Swap() { current = std::make_shared<ModelIdentity>(); }

  std::shared_ptr<const ModelIdentity> current = std::make_shared<ModelIdentity>();
  float calls = 0;
  bool swap_during_call = false;
};

class QueryCacheTest : public ::testing::Test {
 protected:
  // The number of the call that made the first text's vector.
  float Ask(const std::vector<std::string>& texts, Purpose purpose = Purpose::kQuery) {
    return Embed(*cache, texts, purpose).value().vectors.at(0).at(0);
  }

  absl::Time now;
  CountingBackend* backend = new CountingBackend;
  std::unique_ptr<Embedder> cache =
      WithQueryCache(std::unique_ptr<Backend>(backend), 2, absl::Minutes(5), [this] { return now; });
};

TEST_F(QueryCacheTest, EvictsTheLeastRecentlyUsed) {
  EXPECT_EQ(Ask({"a"}), 1);
  EXPECT_EQ(Ask({"b"}), 2);
  EXPECT_EQ(Ask({"a"}), 1);
  EXPECT_EQ(Ask({"c"}), 3);
  EXPECT_EQ(Ask({"a"}), 1);
  EXPECT_EQ(Ask({"b"}), 4);
}

TEST_F(QueryCacheTest, EntriesExpireHoweverOftenTheyAreUsed) {
  EXPECT_EQ(Ask({"a"}), 1);
  now += absl::Minutes(4);
  EXPECT_EQ(Ask({"a"}), 1);
  now += absl::Minutes(1);
  EXPECT_EQ(Ask({"a"}), 2);
  EXPECT_EQ(Ask({"a"}), 2);
}

TEST_F(QueryCacheTest, KeepsOnlyQueriesOfModestLength) {
  EXPECT_EQ(Ask({"a"}, Purpose::kDocument), 1);
  EXPECT_EQ(Ask({"a"}), 2);
  EXPECT_EQ(Ask({"a"}, Purpose::kBackground), 3);
  EXPECT_EQ(Ask({std::string(20'000, 'x')}), 4);
  EXPECT_EQ(Ask({std::string(20'000, 'x')}), 5);
  EXPECT_OK(Embed(*cache, {}, Purpose::kQuery));
  EXPECT_EQ(backend->calls, 6);
}

TEST_F(QueryCacheTest, NeverMixesOldVectorsWithFreshOnes) {
  EXPECT_EQ(Ask({"a"}), 1);
  EXPECT_EQ(Ask({"a", "b", "a"}), 2);
  EXPECT_EQ(Ask({"b", "a"}), 2);
}

TEST_F(QueryCacheTest, ForgetsAModelThatHasGone) {
  EXPECT_EQ(Ask({"a"}), 1);
  backend->Swap();
  backend->swap_during_call = true;
  EXPECT_EQ(Ask({"a"}), 2);
  EXPECT_EQ(Ask({"a"}), 3);
  EXPECT_EQ(Embed(*cache, {"a"}, Purpose::kQuery).value().model, backend->current);
}

TEST_F(QueryCacheTest, AnswersNothingAfterStop) {
  EXPECT_EQ(Ask({"a"}), 1);
  cache->Stop();
  EXPECT_ERROR(Embed(*cache, {"a"}, Purpose::kQuery), kCancelled, "stopped");
}

}  // namespace
}  // namespace remora::embed
