#include "training/regression.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <random>

namespace remora::training {
namespace {

constexpr int kEpochs = 25;
constexpr int kHalvings = 20;
constexpr double kLargestScore = 30;
constexpr double kMostSteps = 127;

struct Row {
  std::vector<std::pair<size_t, double>> cells;  // By column.
  bool positive = false;
};

double Sigmoid(double x) { return 1 / (1 + std::exp(-x)); }

// The row's share in the weights that is best while all others stay. It is its chance of being misjudged.
double BestShare(double margin, double share, double reach) {
  double low = -kLargestScore;
  double high = kLargestScore;
  for (int i = 0; i < kHalvings; ++i) {
    const double middle = (low + high) / 2;
    (middle + margin + reach * (Sigmoid(middle) - share) > 0 ? high : low) = middle;
  }
  return Sigmoid(low);
}

// Minimises |weights|² / 2 + freedom × log loss, by coordinate descent on the dual problem.
std::vector<double> Solve(const std::vector<Row>& rows, size_t columns, double freedom) {
  std::vector<double> weights(columns);
  std::vector<double> shares(rows.size());
  std::vector<size_t> order(rows.size());
  std::iota(order.begin(), order.end(), 0);
  std::mt19937 random(static_cast<uint32_t>(rows.size()));
  for (int epoch = 0; epoch < kEpochs; ++epoch) {
    // std::shuffle differs between libraries.
    for (size_t i = order.size(); i > 1; --i) std::swap(order[i - 1], order[random() % i]);
    for (const size_t i : order) {
      const double sign = rows[i].positive ? 1 : -1;
      double score = 0;
      double square = 0;
      for (const auto& [column, value] : rows[i].cells) {
        score += weights[column] * value;
        square += value * value;
      }
      const double share = BestShare(sign * score, shares[i], freedom * square);
      for (const auto& [column, value] : rows[i].cells)
        weights[column] += sign * freedom * (share - shares[i]) * value;
      shares[i] = share;
    }
  }
  return weights;
}

double StepFor(std::span<const double> weights) {
  double largest = 1e-6;
  for (const double weight : weights) largest = std::max(largest, std::abs(weight));
  return largest / kMostSteps;
}

}  // namespace

WordFit FitWords(std::span<const WordSample> samples, double freedom, double least_weight) {
  std::map<uint32_t, size_t> counts;
  for (const WordSample& sample : samples) {
    for (const auto& feature : *sample.features) ++counts[feature.id];
  }
  // A feature that was seen once would only let its sample be learnt by heart.
  std::vector<uint32_t> ids;
  for (const auto& [id, count] : counts) {
    if (count > 1) ids.push_back(id);
  }
  std::vector<Row> rows;
  for (const WordSample& sample : samples) {
    std::map<size_t, double> cells;
    for (const auto& feature : *sample.features) {
      const auto id = std::ranges::lower_bound(ids, feature.id);
      if (id != ids.end() && *id == feature.id) cells[static_cast<size_t>(id - ids.begin())] += feature.value;
    }
    rows.push_back({.cells = {cells.begin(), cells.end()}, .positive = sample.positive});
  }
  const std::vector<double> weights = Solve(rows, ids.size(), freedom);
  const double step = StepFor(weights);
  WordFit fit = {.step = static_cast<float>(step)};
  for (size_t i = 0; i < ids.size(); ++i) {
    if (std::abs(weights[i]) >= least_weight)
      fit.entries.push_back(ids[i] << 8U | static_cast<uint32_t>(std::lround(weights[i] / step) + 128));
  }
  return fit;
}

VectorFit FitVectors(std::span<const VectorSample> samples, double freedom) {
  // Models differ in how widely their vectors spread, so these are centred and scaled to a variance of 1.
  const size_t width = samples.front().vector.size();
  std::vector<double> mean(width);
  for (const VectorSample& sample : samples) {
    for (size_t i = 0; i < width; ++i) mean[i] += sample.vector[i] / static_cast<double>(samples.size());
  }
  const double spread = std::sqrt(1 - std::inner_product(mean.begin(), mean.end(), mean.begin(), 0.0));
  constexpr double kWordScale = 0.25;
  std::vector<Row> rows;
  for (const VectorSample& sample : samples) {
    Row& row = rows.emplace_back(Row{.positive = sample.positive});
    for (size_t i = 0; i < width; ++i) row.cells.emplace_back(i, (sample.vector[i] - mean[i]) / spread);
    row.cells.emplace_back(width, sample.word_score * kWordScale);
    row.cells.emplace_back(width + 1, 1);
  }
  const std::vector<double> weights = Solve(rows, width + 2, freedom);
  const double step = StepFor(std::span(weights).first(width));
  VectorFit fit = {.step = static_cast<float>(step / spread),
                   .word_weight = static_cast<float>(weights[width] * kWordScale)};
  double bias = weights[width + 1];
  for (size_t i = 0; i < width; ++i) {
    fit.weights.push_back(static_cast<int8_t>(std::lround(weights[i] / step)));
    bias -= fit.weights[i] * mean[i] * step / spread;
  }
  fit.bias = static_cast<float>(bias);
  return fit;
}

}  // namespace remora::training
