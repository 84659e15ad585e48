// Whether a command was run again. Agents seldom repeat one letter for letter.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace remora::work {

// A program and its operands, without options and wrappers: `uv run pytest -q tests/` is "pytest tests".
struct Job {
  std::vector<std::string> words;
  std::string folder;  // Its last part, if the line changed to one.

  // Whether passing this shows that `other` passes. All the tests stand for some of them.
  bool Covers(const Job& other) const;
};

// What the line is run for. What only prepares for that, such as an installation, is left out.
std::vector<Job> JobsOf(std::string_view line);

// Whether `later` has something that may have made it pass where `earlier` failed, such as a variable.
bool AddsTo(std::string_view later, std::string_view earlier);

// Whether `later` overrides the check that `earlier` failed, as --force does. That is no advice to give.
bool Forces(std::string_view later, std::string_view earlier);

// What the line does to uncommitted work.
enum class Stashing : uint8_t { kNone, kPutsAway, kBringsBack };
Stashing StashingOf(std::string_view line);

}  // namespace remora::work
