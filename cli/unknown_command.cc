#include "cli/unknown_command.h"

#include <absl/strings/ascii.h>

#include <CLI/App.hpp>
#include <array>
#include <numeric>

#include "cli/base/terminal.h"
#include "common/status.h"

namespace remora::cli {
namespace {

// What other tools call our commands.
constexpr auto kOtherNames = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"search", "recall"},
    {"find", "recall"},
    {"query", "recall"},
    {"grep", "recall"},
    {"add", "store"},
    {"remember", "store"},
    {"save", "store"},
    {"delete", "forget"},
    {"remove", "forget"},
    {"rm", "forget"},
    {"ls", "list"},
    {"get", "show"},
    {"update", "edit"},
    {"init", "setup"},
    {"install", "setup"},
    {"uninstall", "setup --undo"},
    {"help", "--help"},
    {"version", "--version"},
});

size_t EditDistance(std::string_view from, std::string_view to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    size_t diagonal = row[0]++;
    for (size_t at = 1; at < row.size(); ++at) {
      const size_t replaced = diagonal + (letter == to[at - 1] ? 0 : 1);
      diagonal = std::exchange(row[at], std::min({replaced, row[at] + 1, row[at - 1] + 1}));
    }
  }
  return row.back();
}

// Empty if none is close.
std::string LikelyCommand(const CLI::App& app, const std::string& word) {
  for (const auto& [other, ours] : kOtherNames) {
    if (word == other) return std::string(ours);
  }
  std::string nearest;
  size_t least = std::min<size_t>(3, word.size() / 2 + 1);
  for (const CLI::App* command : app.get_subcommands({})) {
    size_t distance = EditDistance(word, command->get_name());
    // Two letters that changed places are the likeliest slip.
    if (distance == 2 && std::ranges::is_permutation(word, command->get_name())) distance = 0;
    if (distance < least) {
      least = distance;
      nearest = command->get_name();
    }
  }
  return nearest;
}

}  // namespace

absl::Status CheckCommandIsKnown(const CLI::App& app, const std::string& first) {
  const std::vector<std::string> unread = app.remaining();
  if (unread.empty() || unread.front().starts_with('-')) return absl::OkStatus();
  // In `remora search list`, the parser takes the query for the command.
  if (!app.get_subcommands().empty() && unread.front() != first) return absl::OkStatus();
  const std::string likely = LikelyCommand(app, absl::AsciiStrToLower(unread.front()));
  return InvalidArgument(
      "there is no command \"{}\"; {}", PrintableLine(unread.front()),
      likely.empty() ? "`remora --help` lists them" : fmt::format("try `remora {}`", likely));
}

}  // namespace remora::cli
