// Sentences in which a user states something lasting.
#pragma once

#include <absl/functional/function_ref.h>

#include <cstdint>
#include <span>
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
  std::string text;       // A run of the user's own words, without a filler such as "Also,".
  size_t place = 0;       // Of its first sentence in the prompt, from 1.
  bool insisted = false;  // The prompt opens by asking for it to be remembered.
  bool general = false;   // It says itself that it always holds: "never", "from now on".
};

struct Exchange {
  std::string_view reply;   // The agent's last message before the prompt. Empty if there is none.
  std::string_view prompt;  // Only the person's own words.
};

// The embedder that is at hand.
struct SentenceModel {
  std::string_view name;  // On the hub. Empty for none.
  // A unit vector for each text, embedded as a document; none if it cannot answer now.
  absl::FunctionRef<std::vector<std::vector<float>>(std::span<const std::string>)> embed;
};

// The statements in a prompt, in order. Questions, code, quotations and requests that are only about the
// task at hand give none. Few sentences are embedded, and only by a model that it was trained for.
// Thread-safe.
std::vector<Statement> FindStatements(const Exchange& exchange, const SentenceModel& model);
// By cue words alone.
std::vector<Statement> FindStatements(const Exchange& exchange);

// Whether a statement that was found says itself that it always holds.
bool HoldsAlways(std::string_view statement);

// Whether a prompt rejects the reply before it, or says that it did not work. Thread-safe.
bool Objects(std::string_view prompt);

}  // namespace remora::text
