// Sentences in which a user states something lasting. Patterns find them; no model is used.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace remora::text {

struct Statement {
  enum class Kind : uint8_t {
    kRule,        // "Never edit vendor/."
    kCorrection,  // "No, we use pnpm, not npm."
    kDecision,    // "Let's go with SQLite for the cache."
    kPreference,  // "I prefer short answers."
    kRole,        // "I'm a data engineer."
    kStack,       // "I mostly write Rust."
    kFact,        // "Remember that staging is in Frankfurt."
  };

  Kind kind = Kind::kRule;
  std::string text;       // The user's own sentence, without a filler such as "Also,".
  bool insisted = false;  // The turn opens by asking for it to be remembered.
};

// The statements in one of the user's turns, in order. Questions, code, quotations and requests that are
// only about the task at hand give none. Thread-safe.
std::vector<Statement> FindStatements(std::string_view turn);

}  // namespace remora::text
