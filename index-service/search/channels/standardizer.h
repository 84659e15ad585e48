#pragma once

#include <absl/numeric/int128.h>

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace remora::search {

// Maps a score to its distance from the mean, in standard deviations.
struct Standardizer {
  float mean = 0;
  float inverse_deviation = 1;

  float operator()(float score) const { return (score - mean) * inverse_deviation; }
};

// Collects scores below 65,536 in size. The sums are in fixed point, so the order of the scores cannot change
// the result as it would in floating point.
class Moments {
 public:
  Moments() = default;
  // Starts with this many scores of 0.
  explicit Moments(size_t zeros) : count_(static_cast<int64_t>(zeros)) {}

  void Add(float score) {
    ++count_;
    Raise(0, score);
  }

  // Changes a score that has been collected. Unless `from` is 0, `to` is no smaller in size.
  void Raise(float from, float to) {
    const auto before = static_cast<int64_t>(from * kOne);
    const auto after = static_cast<int64_t>(to * kOne);
    sum_ += after - before;
    squares_ += static_cast<uint64_t>(after * after - before * before);
  }

  // `least_deviation` is positive. It keeps the result finite when all scores tie, and a trifling difference
  // from looking large when they nearly do.
  Standardizer Fit(float least_deviation) const {
    const auto count = static_cast<double>(std::max<int64_t>(count_, 1));
    const double mean = static_cast<double>(sum_) / count;
    const double variance = std::max(static_cast<double>(squares_) / count - mean * mean, 0.0);
    return {
        .mean = static_cast<float>(mean / kOne),
        .inverse_deviation = 1 / std::max(static_cast<float>(std::sqrt(variance) / kOne), least_deviation)};
  }

 private:
  static constexpr float kOne = 1 << 15;

  int64_t count_ = 0;
  int64_t sum_ = 0;
  absl::uint128 squares_ = 0;
};

}  // namespace remora::search
