// Each fuzz target on its seeds, and on the same few mutations of them every time. scripts/sanitize runs the
// real fuzzer.
#include <gmock/gmock.h>

#include <random>

#include "tests/fuzz/target.h"

namespace remora::fuzz {
namespace {

constexpr int kInputs = 600;

std::string Mutation(const std::vector<std::string>& seeds, std::mt19937& random) {
  std::string input = seeds[random() % seeds.size()];
  for (size_t edits = 1 + (random() % 3); edits > 0 && !input.empty(); --edits) {
    const std::string& other = seeds[random() % seeds.size()];
    const size_t place = random() % input.size();
    const size_t length = 1 + (random() % 16);
    switch (random() % 4) {
      case 0:
        input[place] = static_cast<char>(random());
        break;
      case 1:
        input[place] = other[random() % other.size()];
        break;
      case 2:
        input.erase(place, length);
        break;
      default:
        input.insert(place, other, random() % other.size(), length);
    }
  }
  return input;
}

class FuzzTest : public ::testing::TestWithParam<Target> {};

// A target aborts when a promise does not hold.
TEST_P(FuzzTest, PromisesHold) {
  const std::vector<std::string> seeds = GetParam().Seeds();
  ASSERT_FALSE(seeds.empty());
  for (const std::string& seed : seeds) GetParam().run(seed);
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  for (int i = 0; i < kInputs; ++i) GetParam().run(Mutation(seeds, random));
}

INSTANTIATE_TEST_SUITE_P(Targets, FuzzTest, ::testing::ValuesIn(AllTargets().begin(), AllTargets().end()),
                         [](const auto& target) { return std::string(target.param.name); });

}  // namespace
}  // namespace remora::fuzz
