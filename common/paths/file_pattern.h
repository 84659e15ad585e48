// What an entry of a memory's `files` names.
#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace re2 {
class RE2;
}  // namespace re2

namespace remora {

// A file, a folder, the last parts of one, or a glob of those. With a leading "/" it is a whole path, or one
// from the project's root.
class FilePattern {
 public:
  // `root` is the project's, and may be empty.
  FilePattern(std::string_view pattern, std::string_view root);

  // Whether it names `file`, or a folder above it. A relative one is from the root.
  bool Names(std::string_view file) const;

  // Its parts before the first with a wildcard, and the rest: "src/api" and "/**/*.py". The first has neither
  // the root nor a leading "/", and may be empty.
  const std::string& fixed() const { return fixed_; }
  const std::string& wild() const { return wild_; }

 private:
  std::string root_;
  std::string fixed_;
  std::string wild_;
  bool is_anchored_ = false;
  std::shared_ptr<const re2::RE2> expression_;  // Null if comparing with `fixed_` will do.
};

}  // namespace remora
