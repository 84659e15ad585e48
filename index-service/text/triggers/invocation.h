// A command in one form for all the ways to write it, so that a rule's can be compared with an agent's.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/shell/command_line.h"

namespace remora::triggers {

struct Invocation {
  struct Operand {
    std::string text;
    bool follows_flag = false;  // So it may be that flag's value.
  };

  std::string program;             // Without its folder. Empty in a rule that names only a flag.
  std::vector<std::string> flags;  // Each by itself, and by its long name if that is known.
  std::vector<Operand> operands;
  bool is_piped = false;  // It reads another command's output.

  // `words` is not empty. It starts with the program, or else with a flag.
  static Invocation Of(std::span<const std::string> words);

  // Whether `run` does all that this says, whatever else it does.
  bool Covers(const Invocation& run) const;
};

// Each program that `command` starts: for `sudo python manage.py flush`, sudo, python and manage.py.
std::vector<Invocation> InvocationsOf(const shell::SimpleCommand& command);
std::vector<Invocation> InvocationsOf(std::string_view command_line);

// From the script on, if `words` are an interpreter and its script.
std::span<const std::string> WithoutInterpreter(std::span<const std::string> words);

}  // namespace remora::triggers
