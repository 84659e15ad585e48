#include "embed-client/kernels.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <dnnl.hpp>
#include <limits>
#include <new>
#include <unordered_map>
#include <vector>

// Declared here because Clang's tools cannot see GCC's <omp.h>.
extern "C" void omp_set_num_threads(int count);

namespace remora::embed {
namespace {

using Dim = dnnl::memory::dim;
using Layout = dnnl::memory::desc;
using Tag = dnnl::memory::format_tag;
using Arguments = std::unordered_map<int, dnnl::memory>;

constexpr std::align_val_t kCacheLine{64};
constexpr auto kInference = dnnl::prop_kind::forward_inference;

// Close together at the low end, so that a query passes over the weights once.
constexpr std::array<Dim, 15> kTileRows = {4, 8, 12, 16, 20, 24, 28, 32, 36, 40, 44, 48, 64, 96, 128};
constexpr size_t kSoftmaxStep = 16;

size_t RoundUp(size_t value, size_t step) { return (value + step - 1) / step * step; }

// oneDNN reads this per-thread setting both when it compiles and when it runs.
void UseThisThreadOnly() { omp_set_num_threads(1); }

const dnnl::engine& Cpu() {
  static const dnnl::engine* const engine = new dnnl::engine(dnnl::engine::kind::cpu, 0);
  return *engine;
}

Layout Floats(const dnnl::memory::dims& shape, Tag tag) { return {shape, dnnl::memory::data_type::f32, tag}; }

dnnl::memory View(const Layout& layout, const float* values) {
  return {layout, Cpu(), const_cast<float*>(values)};  // oneDNN has no read-only memory type.
}

// Copies `values`, which lie as `given`, into new memory that lies as `wanted`.
dnnl::memory Pack(std::span<const float> values, const Layout& given, const Layout& wanted) {
  dnnl::memory source = View(given, values.data());
  dnnl::memory packed(wanted, Cpu());
  dnnl::stream stream(Cpu());
  dnnl::reorder(source, packed).execute(stream, source, packed);
  stream.wait();
  return packed;
}

dnnl::memory Copy(std::span<const float> values, const Layout& layout) {
  return Pack(values, layout, layout);
}

// With scratch memory of oneDNN's own, a primitive could run only on the thread that compiled it.
dnnl::primitive_attr Shareable() {
  dnnl::primitive_attr attributes;
  attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);
  return attributes;
}

// A primitive compiled for a fixed number of rows.
class Tile {
 public:
  Tile(Dim rows, const dnnl::primitive_desc& description)
      : rows_(static_cast<size_t>(rows)),
        primitive_(description),
        input_(description.src_desc(0)),
        output_(description.dst_desc(0)),
        scratch_(description.scratchpad_desc()) {}

  size_t rows() const { return rows_; }

  void Run(const float* input, float* output, Arguments arguments = {}) const {
    arguments[DNNL_ARG_SRC] = View(input_, input);
    arguments[DNNL_ARG_DST] = dnnl::memory(output_, Cpu(), output);
    arguments[DNNL_ARG_SCRATCHPAD] = dnnl::memory(scratch_, Cpu());
    dnnl::stream stream(Cpu());
    primitive_.execute(stream, arguments);
    stream.wait();
  }

 private:
  size_t rows_;
  dnnl::primitive primitive_;
  Layout input_;
  Layout output_;
  Layout scratch_;
};

// An operation that treats each row by itself.
struct RowKernel {
  void Run(const Matrix& input, Matrix& output) const {
    UseThisThreadOnly();
    for (size_t row = 0; row < input.rows();) {
      const Tile& tile = *std::prev(std::ranges::upper_bound(tiles, input.rows() - row, {}, &Tile::rows));
      tile.Run(input.row(row).data(), output.row(row).data(), parameters);
      row += tile.rows();
    }
  }

  std::vector<Tile> tiles;  // By rising size, starting with the smallest of kTileRows.
  Arguments parameters;
};

// A 1x1 convolution over a line of pixels is a matrix product, and the only form of one for which oneDNN 2
// prepacks weights on AVX2 as well as on AVX-512.
dnnl::convolution_forward::primitive_desc DescribeProduct(Dim rows, Dim inputs, Dim outputs,
                                                          Dense::Then then) {
  dnnl::post_ops steps;
  if (then == Dense::Then::kGelu) steps.append_eltwise(1, dnnl::algorithm::eltwise_gelu_erf, 0, 0);
  if (then == Dense::Then::kAddToOutput) steps.append_sum();
  dnnl::primitive_attr attributes = Shareable();
  attributes.set_post_ops(steps);
  const dnnl::convolution_forward::desc convolution(
      kInference, dnnl::algorithm::convolution_direct, Floats({1, inputs, 1, rows}, Tag::nhwc),
      Floats({outputs, inputs, 1, 1}, Tag::any), Floats({outputs}, Tag::a),
      Floats({1, outputs, 1, rows}, Tag::nhwc), /*strides=*/{1, 1}, /*padding_l=*/{0, 0},
      /*padding_r=*/{0, 0});
  return {convolution, attributes, Cpu()};
}

}  // namespace

Matrix::Matrix(size_t rows, size_t columns)
    : rows_(RoundUp(rows, kTileRows.front())),
      columns_(columns),
      values_(static_cast<float*>(::operator new(rows_* columns_ * sizeof(float), kCacheLine))) {
  std::fill_n(values_.get(), rows_ * columns_, 0.0F);
}

void Matrix::Free::operator()(float* values) const { ::operator delete(values, kCacheLine); }

struct Dense::Compiled : RowKernel {};

Dense::Dense(std::span<const float> weights, std::span<const float> bias, Then then) {
  UseThisThreadOnly();
  const Dim outputs = std::ssize(bias);
  const Dim inputs = std::ssize(weights) / outputs;
  const Layout packed = DescribeProduct(kTileRows.front(), inputs, outputs, then).weights_desc();
  auto compiled = std::make_shared<Compiled>();
  for (const Dim rows : kTileRows) {
    const auto product = DescribeProduct(rows, inputs, outputs, then);
    // A tile that wants another layout is left out: forced to this one, it would run unoptimised code.
    if (product.weights_desc() == packed) compiled->tiles.emplace_back(rows, product);
  }
  compiled->parameters = {
      {DNNL_ARG_WEIGHTS, Pack(weights, Floats({outputs, inputs, 1, 1}, Tag::oihw), packed)},
      {DNNL_ARG_BIAS, Copy(bias, Floats({outputs}, Tag::a))}};
  compiled_ = std::move(compiled);
}

void Dense::Apply(const Matrix& input, Matrix& output) const { compiled_->Run(input, output); }

struct LayerNorm::Compiled : RowKernel {};

LayerNorm::LayerNorm(std::span<const float> scale, std::span<const float> shift, float epsilon) {
  using Norm = dnnl::layer_normalization_forward;
  UseThisThreadOnly();
  auto compiled = std::make_shared<Compiled>();
  for (const Dim rows : kTileRows) {
    const Norm::desc norm(kInference, Floats({rows, std::ssize(scale)}, Tag::ab), epsilon,
                          dnnl::normalization_flags::use_scale_shift);
    compiled->tiles.emplace_back(rows, Norm::primitive_desc(norm, Shareable(), Cpu()));
  }
  std::vector<float> both(scale.begin(), scale.end());
  both.insert(both.end(), shift.begin(), shift.end());
  compiled->parameters = {{DNNL_ARG_SCALE_SHIFT, Copy(both, Floats({2, std::ssize(scale)}, Tag::ab))}};
  compiled_ = std::move(compiled);
}

void LayerNorm::Apply(Matrix& values) const { compiled_->Run(values, values); }

struct Attention::Compiled {
  size_t heads = 0;
  std::vector<Tile> softmaxes;  // Squares, by rising size.
};

Attention::Attention(size_t heads, size_t max_tokens) {
  using Softmax = dnnl::softmax_forward;
  UseThisThreadOnly();
  auto compiled = std::make_shared<Compiled>(Compiled{.heads = heads});
  for (size_t size = kSoftmaxStep; size < max_tokens + kSoftmaxStep; size += kSoftmaxStep) {
    const auto side = static_cast<Dim>(size);
    const Softmax::desc softmax(kInference, Floats({side, side}, Tag::ab), /*softmax_axis=*/1);
    compiled->softmaxes.emplace_back(side, Softmax::primitive_desc(softmax, Shareable(), Cpu()));
  }
  compiled_ = std::move(compiled);
  // sgemm compiles its kernels, which serve all shapes, at first use. Let that be now.
  Matrix output(1, heads);
  Apply(Matrix(1, 3 * heads), 0, 1, output);
}

void Attention::Apply(const Matrix& projections, size_t first, size_t count, Matrix& output) const {
  UseThisThreadOnly();
  const Tile& softmax = *std::ranges::lower_bound(compiled_->softmaxes, count, {}, &Tile::rows);
  Matrix score_matrix(softmax.rows(), softmax.rows());
  Matrix weight_matrix(softmax.rows(), softmax.rows());
  // The columns beyond the sequence must get no weight.
  for (size_t row = 0; row < count; ++row) {
    std::ranges::fill(score_matrix.row(row).subspan(count), std::numeric_limits<float>::lowest());
  }
  float* scores = score_matrix.row(0).data();
  float* weights = weight_matrix.row(0).data();

  const auto tokens = static_cast<Dim>(count);
  const auto side = static_cast<Dim>(softmax.rows());
  const auto width = static_cast<Dim>(output.columns());
  const Dim head_width = width / static_cast<Dim>(compiled_->heads);
  const float scale = 1 / std::sqrt(static_cast<float>(head_width));
  for (Dim column = 0; column < width; column += head_width) {
    const float* queries = projections.row(first).data() + column;
    const float* keys = queries + width;
    const float* values = keys + width;
    dnnl::error::wrap_c_api(dnnl_sgemm('N', 'T', tokens, tokens, head_width, scale, queries, 3 * width, keys,
                                       3 * width, 0, scores, side),
                            "could not score attention");
    softmax.Run(scores, weights);
    dnnl::error::wrap_c_api(dnnl_sgemm('N', 'N', tokens, head_width, tokens, 1, weights, side, values,
                                       3 * width, 0, output.row(first).data() + column, width),
                            "could not apply attention");
  }
}

}  // namespace remora::embed
