// The parts by which a record's text is addressed and quoted. They depend on the text alone, so they are
// computed when it is read and can never be stale.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace remora::text {

// A half-open range of characters.
struct Span {
  size_t begin = 0;
  size_t end = 0;

  size_t size() const { return end - begin; }
  friend auto operator<=>(const Span&, const Span&) = default;
};

// Which of `parts`, a cover of a text in order, holds the character at `offset`.
size_t IndexAt(std::span<const Span> parts, size_t offset);

// Three ways to cut a text. Each covers it without gap or overlap, and has at least one part. White space
// belongs to the part before it.
class Outline {
 public:
  explicit Outline(std::string text);

  // One for each of Passages(), which have a vector each. A short text is one node.
  const std::vector<Span>& nodes() const { return nodes_; }
  // Sentences and lines. None crosses a node's end, and nothing else cuts inside brackets or a code fence.
  const std::vector<Span>& blocks() const { return blocks_; }
  // Runs of blocks that would mislead if they were parted: a whole sentence, with any that qualify it.
  const std::vector<Span>& statements() const { return statements_; }

  size_t length() const { return offsets_.size() - 1; }
  std::string_view Slice(Span span) const;
  // `span` without the white space at its ends.
  Span Trimmed(Span span) const;

 private:
  std::string text_;
  std::vector<size_t> offsets_;  // Of each character in bytes, then of the end.
  std::vector<Span> nodes_;
  std::vector<Span> blocks_;
  std::vector<Span> statements_;
};

}  // namespace remora::text
