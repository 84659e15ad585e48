// Each kernel, on each instruction set that this machine has, against plain arithmetic.
#include "index-service/search/index/kernels.h"

#include <gmock/gmock.h>
#include <hwy/targets.h>

#include <numeric>
#include <random>
#include <vector>

namespace remora::search {
namespace {

class KernelsTest : public ::testing::TestWithParam<size_t> {
 protected:
  static constexpr size_t kVectors = 2 * kSignGroup;

  KernelsTest() : codes_(Random<int8_t>(kVectors * GetParam() + 1, -127, 127)) {
    for (size_t i = 0; i < kVectors; ++i) vectors_.push_back(&codes_[i * GetParam() + 1]);  // Unaligned.
  }

  template <typename T>
  std::vector<T> Random(size_t count, int least, int most) {
    std::vector<T> values(count);
    for (T& value : values) value = static_cast<T>(std::uniform_int_distribution(least, most)(random_));
    return values;
  }

  template <typename Check>
  static void OnEachTarget(Check check) {
    for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
      SCOPED_TRACE(hwy::TargetName(target));
      hwy::SetSupportedTargetsForTest(target);
      check();
    }
    hwy::SetSupportedTargetsForTest(0);
  }

  std::mt19937 random_{GetParam()};
  const std::vector<int8_t> codes_;
  std::vector<const int8_t*> vectors_;
};

TEST_P(KernelsTest, DotPairs) {
  const auto first = Random<int16_t>(GetParam(), -32767, 32767);
  const auto second = Random<int16_t>(GetParam(), -32767, 32767);
  std::vector<DotPair> expected;
  expected.reserve(kVectors);
  for (const int8_t* vector : vectors_) {
    expected.push_back({std::inner_product(first.begin(), first.end(), vector, 0),
                        std::inner_product(second.begin(), second.end(), vector, 0)});
  }
  OnEachTarget([&] {
    std::vector<DotPair> actual(kVectors);
    DotPairs(vectors_, first, second, actual);
    EXPECT_EQ(actual, expected);
  });
}

TEST_P(KernelsTest, AddWeighted) {
  const auto weights = Random<int32_t>(kVectors, 0, 30'000);
  std::vector<int32_t> expected(GetParam(), 5);
  for (size_t number = 0; number < kVectors; ++number) {
    for (size_t i = 0; i < expected.size(); ++i) expected[i] += vectors_[number][i] * weights[number];
  }
  OnEachTarget([&] {
    std::vector<int32_t> actual(GetParam(), 5);
    AddWeighted(vectors_, weights, actual);
    EXPECT_EQ(actual, expected);
  });
}

TEST_P(KernelsTest, SignsAndTheirSums) {
  constexpr int16_t kWeight = 100;
  const size_t width = GetParam();
  const auto pivot = Random<int16_t>(width, -5000, 5000);
  // The fullest tables show that no sum overflows.
  for (const int least : {0, kLargestTableEntry}) {
    const auto tables = Random<uint8_t>(width / 4 * kTableEntries, least, kLargestTableEntry);
    std::vector<uint16_t> expected(kVectors);
    for (size_t number = 0; number < kVectors; ++number) {
      for (size_t table = 0; table < width / 4; ++table) {
        size_t bits = 0;
        for (size_t i = 4 * table + 4; i-- > 4 * table;)
          bits = 2 * bits + (vectors_[number][i] * kWeight > pivot[i] ? 1 : 0);
        expected[number] += tables[table * kTableEntries + bits];
      }
    }
    OnEachTarget([&] {
      std::vector<uint8_t> groups(kVectors * width / 8);
      for (size_t i = 0; i < kVectors; ++i)
        PutSigns(vectors_[i], kWeight, pivot, i % kSignGroup,
                 &groups[i / kSignGroup * kSignGroup * width / 8]);
      std::vector<uint16_t> actual(kVectors);
      SumSigns(groups.data(), tables, actual);
      EXPECT_EQ(actual, expected);
    });
  }
}

INSTANTIATE_TEST_SUITE_P(Widths, KernelsTest,
                         ::testing::Values(kKernelStep, 3 * kKernelStep, 384, kWidestSigned));

}  // namespace
}  // namespace remora::search
