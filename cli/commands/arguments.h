// A command's options, gathered as the arguments of a call.
#pragma once

#include <absl/status/statusor.h>

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "cli/base/command.h"
#include "common/store/record_ref.h"

namespace CLI {
class Option;
}  // namespace CLI

namespace remora::cli {

// Adds options to a command. Each one that is given sets its key; an empty value counts as given. Copies
// share what has been gathered.
class Arguments {
 public:
  explicit Arguments(CLI::App* command);

  CLI::Option* Text(const char* flags, const char* key, const char* value_name,
                    const char* description) const;
  CLI::Option* Choice(const char* flags, const char* key, std::vector<std::string> choices,
                      const char* description) const;
  CLI::Option* Flag(const char* flags, const char* key, const char* description, bool value = true) const;
  // May be repeated. Empty values are left out of the list.
  CLI::Option* List(const char* flags, const char* key, const char* value_name,
                    const char* description) const;

  CLI::Option* Project(const char* description) const;
  CLI::Option* Kind(const char* description) const;
  CLI::Option* Tags(const char* description) const;

  // With `agent_id`, and with the project "." or "auto" replaced by the working folder's.
  // InvalidArgument: a value is not UTF-8.
  absl::StatusOr<client::Json> For(const Context& context) const;

 private:
  CLI::App* command_;
  std::shared_ptr<client::Json> gathered_;
};

// Takes any number of words as they were typed.
void AddWords(CLI::App& command, const char* name, std::vector<std::string>& words, const char* description);

// "mem:7", "ep:7", or "7" for "mem:7".
absl::StatusOr<RecordRef> ParseRef(const std::string& text);
absl::StatusOr<int64_t> ParseMemoryRef(const std::string& text);
// A list of strings, each in full.
absl::StatusOr<client::Json> ParseRefs(std::span<const std::string> texts);

}  // namespace remora::cli
