#include "embed-client/encoder/kernels.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <dnnl.hpp>
#include <new>
#include <unordered_map>
#include <vector>

// Declared here because Clang's tools cannot see GCC's <omp.h>.
extern "C" void omp_set_num_threads(int count);

namespace remora::embed {
namespace {

using Dim = dnnl::memory::dim;
using Layout = dnnl::memory::desc;
using Type = dnnl::memory::data_type;
using Tag = dnnl::memory::format_tag;
using Arguments = std::unordered_map<int, dnnl::memory>;

constexpr std::align_val_t kCacheLine{64};
constexpr auto kInference = dnnl::prop_kind::forward_inference;

// Close together at the low end, so that a query passes over the weights once.
constexpr std::array<Dim, 15> kTileRows = {4, 8, 12, 16, 20, 24, 28, 32, 36, 40, 44, 48, 64, 96, 128};

size_t RoundUp(size_t value, size_t step) { return (value + step - 1) / step * step; }

// oneDNN reads this per-thread setting both when it compiles and when it runs.
void UseThisThreadOnly() { omp_set_num_threads(1); }

const dnnl::engine& Cpu() {
  static const dnnl::engine* const engine = new dnnl::engine(dnnl::engine::kind::cpu, 0);
  return *engine;
}

Layout Floats(const dnnl::memory::dims& shape, Tag tag) { return {shape, Type::f32, tag}; }

dnnl::stream& ThisThreadsStream() {
  thread_local dnnl::stream stream(Cpu());
  return stream;
}

// Memory that each thread reuses from one call to the next.
class Scratch {
 public:
  void* AtLeast(size_t bytes) {
    if (lines_.size() * sizeof(Line) < bytes) lines_.resize(bytes / sizeof(Line) + 1);
    return lines_.data();
  }

 private:
  struct alignas(static_cast<size_t>(kCacheLine)) Line {
    std::array<std::byte, static_cast<size_t>(kCacheLine)> bytes;
  };
  std::vector<Line> lines_;
};

// Without these instructions oneDNN would emulate bfloat16, more slowly than it computes floats.
bool MultipliesBrainFloats() {
  const auto wanted = static_cast<unsigned>(dnnl::cpu_isa::avx512_core_bf16);
  return (static_cast<unsigned>(dnnl::get_effective_cpu_isa()) & wanted) == wanted;
}

dnnl::memory View(const Layout& layout, const void* values) {
  return {layout, Cpu(), const_cast<void*>(values)};  // oneDNN has no read-only memory type.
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
  Tile(Dim rows, const dnnl::primitive_desc_base& description)
      : rows_(static_cast<size_t>(rows)),
        primitive_(description.get()),
        input_(description.src_desc(0)),
        output_(description.dst_desc(0)),
        scratch_(description.scratchpad_desc()) {}

  size_t rows() const { return rows_; }

  void Run(const void* input, void* output, Arguments arguments = {}) const {
    thread_local Scratch scratch;
    arguments[DNNL_ARG_SRC] = View(input_, input);
    arguments[DNNL_ARG_DST] = View(output_, output);
    if (const size_t bytes = scratch_.get_size(); bytes > 0) {
      arguments[DNNL_ARG_SCRATCHPAD] = View(scratch_, scratch.AtLeast(bytes));
    }
    primitive_.execute(ThisThreadsStream(), arguments);
    ThisThreadsStream().wait();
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
      const auto tile = std::prev(std::ranges::upper_bound(tiles, input.rows() - row, {}, &Tile::rows));
      const void* source = input.row(row).data();
      if (!roundings.empty()) {
        thread_local Scratch scratch;
        void* rounded = scratch.AtLeast(tile->rows() * input.columns() * sizeof(uint16_t));
        roundings[static_cast<size_t>(tile - tiles.begin())].Run(source, rounded);
        source = rounded;
      }
      tile->Run(source, output.row(row).data(), parameters);
      row += tile->rows();
    }
  }

  std::vector<Tile> tiles;      // By rising size, starting with the smallest of kTileRows.
  std::vector<Tile> roundings;  // If the tiles read bfloat16, what makes that for each.
  Arguments parameters;
};

// oneDNN 3 dropped the descriptor of an operation, and the scale of a post-op.
#if DNNL_VERSION_MAJOR >= 3
template <typename Primitive, typename... Operation>
Primitive::primitive_desc Describe(const dnnl::primitive_attr& attributes, const Operation&... operation) {
  return {Cpu(), kInference, operation..., attributes};
}

void AppendGelu(dnnl::post_ops& steps) { steps.append_eltwise(dnnl::algorithm::eltwise_gelu_erf, 0, 0); }
#else
template <typename Primitive, typename... Operation>
Primitive::primitive_desc Describe(const dnnl::primitive_attr& attributes, const Operation&... operation) {
  return {typename Primitive::desc(kInference, operation...), attributes, Cpu()};
}

void AppendGelu(dnnl::post_ops& steps) { steps.append_eltwise(1, dnnl::algorithm::eltwise_gelu_erf, 0, 0); }
#endif

// A 1x1 convolution over a line of pixels is a matrix product, and the only form of one for which oneDNN 2
// prepacks weights on AVX2 as well as on AVX-512.
dnnl::convolution_forward::primitive_desc DescribeProduct(Dim rows, Dim inputs, Dim outputs, Dense::Then then,
                                                          Type factors) {
  dnnl::post_ops steps;
  if (then == Dense::Then::kGelu) AppendGelu(steps);
  if (then == Dense::Then::kAddToOutput) steps.append_sum();
  dnnl::primitive_attr attributes = Shareable();
  attributes.set_post_ops(steps);
  const dnnl::memory::dims strides = {1, 1};
  const dnnl::memory::dims padding = {0, 0};
  return Describe<dnnl::convolution_forward>(
      attributes, dnnl::algorithm::convolution_direct, Layout({1, inputs, 1, rows}, factors, Tag::nhwc),
      Layout({outputs, inputs, 1, 1}, factors, Tag::any), Floats({outputs}, Tag::a),
      Floats({1, outputs, 1, rows}, Tag::nhwc), strides, padding, padding);
}

dnnl::layer_normalization_forward::primitive_desc DescribeNorm(const Layout& values, float epsilon) {
  const auto flags = dnnl::normalization_flags::use_scale | dnnl::normalization_flags::use_shift;
#if DNNL_VERSION_MAJOR >= 3
  return Describe<dnnl::layer_normalization_forward>(Shareable(), values, /*output*/ values, epsilon, flags);
#else
  return Describe<dnnl::layer_normalization_forward>(Shareable(), values, epsilon, flags);
#endif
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

Dense::Dense(std::span<const float> weights, std::span<const float> bias, Then then, Precision precision) {
  UseThisThreadOnly();
  const Type factors = precision == Precision::kFastest && MultipliesBrainFloats() ? Type::bf16 : Type::f32;
  const Dim outputs = std::ssize(bias);
  const Dim inputs = std::ssize(weights) / outputs;
  const Layout packed = DescribeProduct(kTileRows.front(), inputs, outputs, then, factors).weights_desc();
  auto compiled = std::make_shared<Compiled>();
  for (const Dim rows : kTileRows) {
    const auto product = DescribeProduct(rows, inputs, outputs, then, factors);
    // A tile that wants another layout is left out: forced to this one, it would run unoptimised code.
    if (product.weights_desc() != packed) continue;
    compiled->tiles.emplace_back(rows, product);
    if (factors == Type::f32) continue;
    compiled->roundings.emplace_back(
        rows, dnnl::reorder::primitive_desc(Cpu(), Floats({rows * inputs}, Tag::a), Cpu(),
                                            Layout({rows * inputs}, factors, Tag::a), Shareable()));
  }
  compiled->parameters = {
      {DNNL_ARG_WEIGHTS, Pack(weights, Floats({outputs, inputs, 1, 1}, Tag::oihw), packed)},
      {DNNL_ARG_BIAS, Copy(bias, Floats({outputs}, Tag::a))}};
  compiled_ = std::move(compiled);
}

void Dense::Apply(const Matrix& input, Matrix& output) const { compiled_->Run(input, output); }

struct LayerNorm::Compiled : RowKernel {};

LayerNorm::LayerNorm(std::span<const float> scale, std::span<const float> shift, float epsilon) {
  UseThisThreadOnly();
  auto compiled = std::make_shared<Compiled>();
  for (const Dim rows : kTileRows) {
    compiled->tiles.emplace_back(rows, DescribeNorm(Floats({rows, std::ssize(scale)}, Tag::ab), epsilon));
  }
  const Layout vector = Floats({std::ssize(scale)}, Tag::a);
  compiled->parameters = {{DNNL_ARG_SCALE, Copy(scale, vector)}, {DNNL_ARG_SHIFT, Copy(shift, vector)}};
  compiled_ = std::move(compiled);
}

void LayerNorm::Apply(Matrix& values) const { compiled_->Run(values, values); }

}  // namespace remora::embed
