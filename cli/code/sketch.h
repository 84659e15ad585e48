// Enough of a file to tell later how much of it is left, without its text or the commit that held it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace remora::cli::code {

// A sample of the hashes of a file's lines. Spacing, punctuation and the order of lines make no difference.
class Sketch {
 public:
  static Sketch OfText(std::string_view text);
  static Sketch OfFile(const std::filesystem::path& file);
  static Sketch Decode(const std::string& encoded);

  std::string Encode() const;

  // It is for what is binary, very large, unreadable, or too short to judge.
  bool empty() const { return hashes_.empty(); }

  // Whether `file` has lost two thirds of the lines. Added ones do not count. False if that cannot be told.
  bool IsRewrittenIn(const std::filesystem::path& file) const;

 private:
  std::vector<uint32_t> hashes_;
};

inline constexpr size_t kLargestSketched = size_t{2} << 20U;

}  // namespace remora::cli::code
