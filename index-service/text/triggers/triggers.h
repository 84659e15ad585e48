// The actions that a rule is about.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "index-service/text/triggers/invocation.h"

namespace remora::triggers {

struct CommandTrigger {
  std::string text;  // As the rule has it, to show.
  Invocation wanted;
  std::vector<Invocation> allowed;  // What the rule offers in its place, though `wanted` covers it.

  // `started` is what one simple command starts.
  bool Matches(std::span<const Invocation> started) const;
};

struct Triggers {
  std::vector<CommandTrigger> commands;
  std::vector<std::string> files;  // Patterns, as a memory's `files` are.

  bool empty() const { return commands.empty() && files.empty(); }
};

// `files`, and what `text` names. If it forbids something, or says when it applies, then only that: "don't
// use pip, use uv" is about pip.
Triggers FindTriggers(std::string_view text, std::span<const std::string> files);

}  // namespace remora::triggers
