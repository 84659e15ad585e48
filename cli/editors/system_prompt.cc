#include "cli/editors/system_prompt.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "cli/base/local_files.h"
#include "client/json/json.h"
#include "client/project.h"
#include "common/os/toml_file.h"
#include "common/utf8.h"

namespace remora::cli::hooks {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

constexpr std::string_view kInstructions = "developer_instructions";

// Takes from `command` each `flag` whose value starts with `prefix`, and returns the rest of those values.
Words Take(Words& command, std::string_view flag, std::string_view prefix = "") {
  Words values;
  const std::string joined = fmt::format("{}={}", flag, prefix);
  for (auto word = command.begin() + 1; word != command.end() && *word != "--";) {
    if (word->starts_with(joined)) {
      values.push_back(word->substr(joined.size()));
      word = command.erase(word);
    } else if (*word == flag && word + 1 != command.end() && word[1].starts_with(prefix)) {
      values.push_back(word[1].substr(prefix.size()));
      word = command.erase(word, word + 2);
    } else {
      ++word;
    }
  }
  return values;
}

std::string Joined(Words own, std::string_view text) {
  own.emplace_back(text);
  return fmt::format("{}", fmt::join(own, "\n\n"));
}

absl::StatusOr<Words> ForClaudeCode(Words command, std::string_view text) {
  Words own = Take(command, "--append-system-prompt");
  for (const std::string& file : Take(command, "--append-system-prompt-file")) {
    const absl::StatusOr<std::string> content = ReadTextFile(file);
    if (!content.ok()) return InvalidArgument("{}", Message(content.status()));
    own.emplace_back(utf8::Trim(*content));
  }
  command.insert(command.begin() + 1, {"--append-system-prompt", Joined(std::move(own), text)});
  return command;
}

// Codex reads an override as TOML, or else as it stands.
std::string OverrideText(const std::string& value) {
  try {
    return toml::parse("text = " + value)["text"].value_or(value);
  } catch (const toml::parse_error&) {
    return value;
  }
}

absl::StatusOr<Words> ConfiguredInstructions(Words command, const Environment& environment) {
  const fs::path home = ConfiguredFolder(environment, "CODEX_HOME", "~/.codex");
  // Whether these layers apply is for Codex to say.
  for (const char* flag : {"-p", "--profile", "-C", "--cd"}) {
    if (!Take(command, flag).empty())
      return FailedPrecondition("{} may bring {} of its own", flag, kInstructions);
  }
  std::error_code error;
  const fs::path root = ProjectOf(".").root;
  for (fs::path folder = fs::current_path(error); folder.has_relative_path(); folder = folder.parent_path()) {
    const fs::path file = folder / ".codex/config.toml";
    if (!fs::equivalent(folder / ".codex", home, error) &&
        ReadTextFile(file).value_or("").find(kInstructions) != std::string::npos) {
      return FailedPrecondition("{} has {} of its own", file.string(), kInstructions);
    }
    if (folder == root) break;
  }
  const absl::StatusOr<std::optional<toml::table>> config = ReadTomlFile(home / "config.toml");
  if (!config.ok()) return FailedPrecondition("{}", Message(config.status()));
  const std::optional<std::string> own =
      *config ? (**config)[kInstructions].value<std::string>() : std::nullopt;
  return own ? Words{*own} : Words();
}

absl::StatusOr<Words> ForCodex(Words command, std::string_view text, const Environment& environment) {
  const std::string assignment = fmt::format("{}=", kInstructions);
  Words own;
  for (const char* flag : {"-c", "--config"}) {
    for (const std::string& value : Take(command, flag, assignment)) own.push_back(OverrideText(value));
  }
  if (own.empty()) {
    ASSIGN_OR_RETURN(own, ConfiguredInstructions(command, environment));
  }
  // A JSON string is a TOML string too.
  const std::string value = client::ToText(Joined(std::move(own), text));
  // Overrides after a subcommand replace those before it, so ours goes with the user's others.
  const auto end = std::ranges::find(command, "--");
  const auto other = std::find_if(command.begin(), end, [](const std::string& word) {
    return word == "-c" || word == "--config" || word.starts_with("--config=");
  });
  command.insert(other == end ? command.begin() + 1 : other, {"-c", assignment + value});
  return command;
}

}  // namespace

absl::StatusOr<Host> AgentOf(const std::string& program) {
  const fs::path name = fs::path(program).stem();
  if (name == "claude") return Host::kClaudeCode;
  if (name == "codex") return Host::kCodex;
  return InvalidArgument(
      "launch can add to the system prompt of claude and codex, but not of {0}. Its hooks can bring the "
      "same: run `remora setup`, then `REMORA_PERSONA=NAME {0}`",
      program);
}

absl::StatusOr<Words> AppendToSystemPrompt(Host agent, Words command, std::string_view text,
                                           const Environment& environment) {
  return agent == Host::kCodex ? ForCodex(std::move(command), text, environment)
                               : ForClaudeCode(std::move(command), text);
}

}  // namespace remora::cli::hooks
