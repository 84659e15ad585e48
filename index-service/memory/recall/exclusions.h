#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace remora::memory {

// Texts that the caller already has. They are compared trimmed and without case. A short one excludes an
// equal text only; a long one also a text that it starts, or that starts it, as with a preview.
class Exclusions {
 public:
  explicit Exclusions(std::span<const std::string> texts);

  bool empty() const { return folded_.empty(); }
  bool Covers(std::string_view text) const;

 private:
  std::vector<std::string> folded_;
};

}  // namespace remora::memory
