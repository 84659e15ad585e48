// A transformer's linear layers and norms, as oneDNN primitives.
//
// oneDNN compiles code for each shape, and a batch may have any number of rows. So each kernel compiles a
// fixed set of tiles when it is built and covers a batch with those: nothing is compiled or cached
// afterwards.
//
// A kernel runs on the calling thread alone. OpenMP never starts a team, whose idle members would spin;
// the scheduler uses more cores by running several batches at once.
//
// Kernels are immutable and thread-safe. They throw what oneDNN throws, a std::exception.
#pragma once

#include <cstdint>
#include <memory>
#include <span>

namespace remora::embed {

// Floats, row by row, zero at first. The row count is rounded up to the smallest tile; kernels compute the
// spare rows too, and no other row depends on them.
class Matrix {
 public:
  Matrix(size_t rows, size_t columns);

  size_t rows() const { return rows_; }
  size_t columns() const { return columns_; }
  std::span<float> row(size_t index) { return {values_.get() + index * columns_, columns_}; }
  std::span<const float> row(size_t index) const { return {values_.get() + index * columns_, columns_}; }

 private:
  struct Free {
    void operator()(float* values) const;
  };

  size_t rows_;
  size_t columns_;
  std::unique_ptr<float, Free> values_;
};

enum class Precision : uint8_t {
  kFloat,
  // Where the CPU multiplies bfloat16, factors are rounded to that. Sums, and all else, stay floats.
  kFastest,
};

// A linear layer.
class Dense {
 public:
  enum class Then : uint8_t {
    kStore,
    kGelu,
    kAddToOutput,  // A residual connection.
  };

  // `weights` has a row for each output. They are repacked once, into the layout that this CPU reads best.
  Dense(std::span<const float> weights, std::span<const float> bias, Then then, Precision precision);

  void Apply(const Matrix& input, Matrix& output) const;

 private:
  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

class LayerNorm {
 public:
  LayerNorm(std::span<const float> scale, std::span<const float> shift, float epsilon);

  void Apply(Matrix& values) const;

 private:
  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

}  // namespace remora::embed
