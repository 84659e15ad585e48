// The speed of the local models, from text to result, through the interfaces that the service uses.
//
//     REMORA_TEST_MODELS=build/models build/bin/encoder_bench
#include <benchmark/benchmark.h>

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "common/os/process.h"
#include "embed-client/embedder.h"
#include "embed-client/reranker.h"

namespace remora::embed {
namespace {

constexpr absl::Time kNoDeadline = absl::InfiniteFuture();

// In English models each word is one token, and a text has two more.
std::vector<std::string> Texts(size_t count, size_t words) {
  static constexpr std::array kWords = {"the",     "release", "failed", "because", "our",  "database", "was",
                                        "missing", "an",      "index",  "on",      "each", "table"};
  std::vector<std::string> texts(count);
  for (size_t text = 0; text < count; ++text) {
    for (size_t i = 0; i < words; ++i) texts[text].append(kWords.at((text + i) % kWords.size())).append(" ");
  }
  return texts;
}

EmbedderOptions OptionsFor(const char* model) {
  const std::string folder = CurrentEnvironment()["REMORA_TEST_MODELS"];
  return {.mode = Mode::kLocal,
          .local_model = model,
          .models_folder = folder.empty() ? "build/models" : folder,
          .hub_url = "no hub",
          .rerank_model = model,
          .cache_size = 0};
}

// Times `call`, which handles `items` texts, after a first call that waits for the model to load.
template <typename Call>
void Measure(benchmark::State& state, size_t items, Call call) {
  if (const absl::Status status = call().status(); !status.ok()) {
    state.SkipWithError(status.ToString().c_str());
    return;
  }
  absl::Duration best = absl::InfiniteDuration();
  while (state.KeepRunning()) {
    const absl::Time start = absl::Now();
    benchmark::DoNotOptimize(call());
    best = std::min(best, absl::Now() - start);
  }
  state.counters["best_ms"] = absl::ToDoubleMilliseconds(best);
  state.SetItemsProcessed(state.iterations() * static_cast<int64_t>(items));
}

void Query(benchmark::State& state, const char* model) {
  const auto embedder = MakeEmbedder(OptionsFor(model));
  const std::vector<std::string> query = Texts(1, 10);
  Measure(state, 1, [&] { return embedder->Embed(query, Purpose::kQuery, kNoDeadline); });
}

void Bulk(benchmark::State& state, const char* model) {
  const auto embedder = MakeEmbedder(OptionsFor(model));
  const std::vector<std::string> texts = Texts(96, 38);
  Measure(state, texts.size(), [&] { return embedder->Embed(texts, Purpose::kBackground, kNoDeadline); });
}

// Pairs of 60 tokens.
void Rerank(benchmark::State& state, const char* model) {
  const auto reranker = MakeReranker(OptionsFor(model));
  const std::string query = Texts(1, 10).front();
  const std::vector<std::string> texts = Texts(40, 47);
  Measure(state, texts.size(), [&] { return reranker->Score(query, texts, kNoDeadline); });
}

void OnAllThreads(benchmark::internal::Benchmark* run) {
  run->UseRealTime()->MeasureProcessCPUTime()->Unit(benchmark::kMillisecond)->MinTime(2);
}

BENCHMARK_CAPTURE(Query, default, "all-MiniLM-L6-v2")->Apply(OnAllThreads);
BENCHMARK_CAPTURE(Bulk, default, "all-MiniLM-L6-v2")->Apply(OnAllThreads);
BENCHMARK_CAPTURE(Query, e5, "e5-small-v2")->Apply(OnAllThreads);
BENCHMARK_CAPTURE(Bulk, e5, "e5-small-v2")->Apply(OnAllThreads);
BENCHMARK_CAPTURE(Query, multilingual, "paraphrase-multilingual-MiniLM-L12-v2")->Apply(OnAllThreads);
BENCHMARK_CAPTURE(Bulk, multilingual, "paraphrase-multilingual-MiniLM-L12-v2")->Apply(OnAllThreads);
BENCHMARK_CAPTURE(Rerank, default, "ms-marco-MiniLM-L6-v2")->Apply(OnAllThreads);

}  // namespace
}  // namespace remora::embed

BENCHMARK_MAIN();
