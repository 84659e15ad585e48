// The statistics behind calibration.
#pragma once

#include <cstddef>
#include <vector>

namespace remora::memory {

// Some cosines; at least one.
class Population {
 public:
  explicit Population(std::vector<float> values);

  size_t size() const { return sorted_.size(); }
  double mean() const { return mean_; }
  double deviation() const { return deviation_; }

  // Linearly interpolated. `share` is from 0 to 1.
  double Quantile(double share) const;

  // The share that is `threshold` or more.
  double AdmitRate(double threshold) const;

 private:
  std::vector<float> sorted_;
  double mean_ = 0;
  double deviation_ = 0;
};

struct Cut {
  double threshold = 0;
  double youden_j = 0;  // The share of related pairs that it admits, less that of the others.
};

// The lowest of 256 evenly spaced cuts that best tells the two apart.
Cut BestCut(const Population& related, const Population& all);

}  // namespace remora::memory
