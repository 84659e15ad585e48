// A memory as the Markdown folder knows it.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace remora::cli::files {

// What a file's path says about the memories in it.
struct Place {
  std::string project;  // Empty: every project.
  std::string kind = "fact";

  friend bool operator==(const Place&, const Place&) = default;
};

// What the marker says.
struct Marks {
  bool pinned = false;
  bool resolved = false;
  std::vector<std::string> tags;
  std::vector<std::string> files;
  std::string when;

  friend bool operator==(const Marks&, const Marks&) = default;
};

struct Memory {
  int64_t id = 0;
  Place place;
  std::string text;
  Marks marks;
  int64_t born =
      0;  // When it was stored. Copies of a store share an origin, and may give one id to two memories.
  bool locked = false;
  bool retired = false;  // It is in no file, but putting its line back may restore it.
};

// One agent's current and retired memories.
struct Snapshot {
  std::string origin;   // Names the store and the agent, outside of which an id means nothing.
  std::string project;  // Unless empty, only this project's memories are written to the folder.
  std::map<int64_t, Memory> memories;

  const Memory* Find(int64_t id) const {
    const auto found = memories.find(id);
    return found == memories.end() ? nullptr : &found->second;
  }
};

// `length` letters and digits that depend on all of `bytes`. At most 10.
std::string Digest(std::string_view bytes, size_t length);

// Digests of a memory as it was when its line was written. They travel with the line, so they tell what its
// reader has changed even in a clone, an old commit, or an editor that did not reload the file.
class Stamp {
 public:
  Stamp() = default;  // Of a line that we did not write.
  Stamp(std::string_view origin, const Place& place, std::string_view text, const Marks& marks);
  Stamp(std::string_view origin, const Memory& memory)
      : Stamp(origin, memory.place, memory.text, memory.marks) {}
  static std::optional<Stamp> Parse(std::string_view word);

  bool SameOrigin(const Stamp& other) const { return Same(other, kOrigin); }
  bool SameText(const Stamp& other) const { return Same(other, kText); }
  bool SamePlace(const Stamp& other) const { return Same(other, kPlace); }
  bool SameMarks(const Stamp& other) const { return Same(other, kMarks); }
  friend bool operator==(const Stamp&, const Stamp&) = default;

  const std::string& word() const { return word_; }

 private:
  struct Part {
    size_t start;
    size_t length;
  };
  static constexpr Part kOrigin{0, 4};
  static constexpr Part kText{4, 5};
  static constexpr Part kPlace{9, 3};
  static constexpr Part kMarks{12, 3};
  static constexpr size_t kLength = kMarks.start + kMarks.length;

  bool Same(const Stamp& other, Part part) const {
    return word_.compare(part.start, part.length, other.word_, part.start, part.length) == 0;
  }

  std::string word_ = std::string(kLength, '-');
};

}  // namespace remora::cli::files
