// Times the search's kernels, and whole searches of a resident index, with no database or transport.
#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <random>

#include "common/os/process.h"
#include "index-service/search/agent_index.h"
#include "index-service/search/index/kernels.h"

namespace remora::search {
namespace {

constexpr size_t kWidth = 384;

template <typename T>
std::vector<T> Random(size_t count, int least, int most) {
  std::minstd_rand random(count);
  std::vector<T> values(count);
  std::ranges::generate(
      values, [&] { return static_cast<T>(least + static_cast<int>(random() % (most - least + 1))); });
  return values;
}

void ScanBytes(benchmark::State& state) {
  const auto count = static_cast<size_t>(state.range());
  const auto codes = Random<int8_t>(count * kWidth, -127, 127);
  const auto query = Random<int16_t>(kWidth, -2000, 2000);
  std::vector<const int8_t*> vectors(count);
  for (size_t i = 0; i < count; ++i) vectors[i] = &codes[i * kWidth];
  std::vector<DotPair> dots(count);
  while (state.KeepRunning()) DotPairs(vectors, query, query, dots);
}

void ScanSigns(benchmark::State& state) {
  const size_t count = (static_cast<size_t>(state.range()) + kSignGroup - 1) / kSignGroup * kSignGroup;
  const auto groups = Random<uint8_t>(count * kWidth / 8, 0, 255);
  const auto tables = Random<uint8_t>(kWidth / 4 * kTableEntries, 0, kLargestTableEntry);
  std::vector<uint16_t> sums(count);
  while (state.KeepRunning()) SumSigns(groups.data(), tables, sums);
}

// Words whose frequencies fall as 1 / rank, and vectors that are the sums of their words'.
class Sentences {
 public:
  explicit Sentences(unsigned seed) : random_(seed) {}

  void Next(size_t length) {
    static const std::vector<float> directions = Random<float>(kWords * kWidth, -8, 8);
    text.clear();
    vector.assign(kWidth, 0);
    while (length-- > 0) {
      const double share = std::uniform_real_distribution()(random_);
      const auto word =
          static_cast<size_t>(kSkipped * std::pow(static_cast<double>(kWords) / kSkipped, share)) % kWords;
      text += fmt::format("{} ", word);
      std::ranges::transform(vector, std::span(directions).subspan(word * kWidth, kWidth), vector.begin(),
                             std::plus());
    }
  }

  std::string text;
  std::vector<float> vector;

 private:
  static constexpr size_t kWords = 20'000;
  static constexpr double kSkipped = 20;  // As if they were stop words.

  std::mt19937 random_;
};

const AgentIndex& IndexOf(int64_t rows) {
  static std::map<int64_t, AgentIndex> indexes;
  const auto [entry, is_new] = indexes.try_emplace(rows);
  Sentences sentences(1);
  for (int64_t id = 1; is_new && id <= rows; ++id) {
    sentences.Next(20);
    entry->second.Put({.ref = {.id = id},
                       .text = sentences.text,
                       .conversation = id % 2 == 0 ? std::to_string(id / 100) : "",
                       .time = absl::FromUnixSeconds(60 * id),
                       .vectors = {sentences.vector}});
  }
  entry->second.Settle();
  return entry->second;
}

class NoText final : public TextFinder {
 public:
  absl::Status Propose(std::string_view /*fragment*/, absl::FunctionRef<bool(RecordRef)> /*wanted*/,
                       absl::FunctionRef<bool(RecordRef, std::string_view)> /*visit*/) override {
    return absl::OkStatus();
  }
  absl::StatusOr<bool> Read(RecordRef /*ref*/,
                            absl::FunctionRef<bool(RecordRef, std::string_view)> /*visit*/) override {
    return true;
  }
};

void Search(benchmark::State& state, bool exhaustive) {
  const AgentIndex& index = IndexOf(state.range());
  Sentences queries(2);
  NoText finder;
  while (state.KeepRunning()) {
    queries.Next(5);
    benchmark::DoNotOptimize(
        index.Search({.text = queries.text, .vector = queries.vector, .exhaustive = exhaustive}, finder));
  }
}

void Neighbours(benchmark::State& state) {
  const AgentIndex& index = IndexOf(state.range());
  Sentences texts(3);
  while (state.KeepRunning()) {
    texts.Next(20);
    benchmark::DoNotOptimize(index.Neighbours({.text = texts.text, .vector = texts.vector}));
  }
}

void Sizes(benchmark::internal::Benchmark* benchmark) {
  benchmark->RangeMultiplier(10)->Range(10'000, 1'000'000)->Unit(benchmark::kMillisecond);
}

BENCHMARK(ScanBytes)->Apply(Sizes);
BENCHMARK(ScanSigns)->Apply(Sizes);
BENCHMARK_CAPTURE(Search, shortlisted, false)->Apply(Sizes);
BENCHMARK_CAPTURE(Search, exhaustive, true)->Apply(Sizes);
BENCHMARK(Neighbours)->Apply(Sizes);

}  // namespace
}  // namespace remora::search

int main(int argc, char** argv) {
  remora::TuneAllocator();
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
