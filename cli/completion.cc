#include "cli/completion.h"

#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <CLI/App.hpp>
#include <map>
#include <ranges>

#include "client/tools/tool_catalogue.h"

namespace remora::cli {
namespace {

constexpr const char* kBash = R"script(_remora() {
  local word words=() IFS=$'\n'
  # bash splits --kind=rule at the sign.
  for word in "${COMP_WORDS[@]:1:COMP_CWORD}"; do [[ $word == = ]] || words+=("$word"); done
  [[ ${COMP_WORDS[COMP_CWORD]} != = ]] || words+=("")
  COMPREPLY=()
  while IFS=$'\t' read -r word _; do
    COMPREPLY+=("$word")
  done < <("${COMP_WORDS[0]/#\~/$HOME}" __complete "${words[@]}" 2>/dev/null)
}
complete -o default -F _remora remora
)script";

constexpr const char* kZsh = R"script(#compdef remora
_remora() {
  local -a found
  found=(${(f)"$(${~words[1]} __complete "${(@)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)"})
  if (( ${#found} )); then
    found=("${(@)found/$'\t'/:}")
    _describe remora found
  else
    _files
  fi
}
if [[ ${funcstack[1]} == _remora ]]; then _remora "$@"; else compdef _remora remora; fi
)script";

constexpr const char* kFish = R"script(function __remora_complete
    set -l words (commandline -opc)
    set -l last (commandline -ct)
    $words[1] __complete $words[2..] "$last" 2>/dev/null | string match -er .
    or __fish_complete_path "$last"
end
complete -c remora -f -a '(__remora_complete)'
)script";

using Offers = std::map<std::string, std::string>;

// CLI11 tells of an option's choices only in its type's name, as "TEXT:{one,two}".
Offers ValuesOf(const CLI::Option& option) {
  Offers offers;
  const std::string type = option.get_type_name();
  if (const size_t start = type.find(":{"); start != std::string::npos) {
    const std::string list = type.substr(start + 2, type.find('}', start) - start - 2);
    for (const absl::string_view choice : absl::StrSplit(list, ',')) offers[std::string(choice)];
  } else if (type == "TOOL") {
    for (const client::Tool& tool : client::AllTools()) {
      const std::string& description = tool.options.description();
      offers[tool.options.name()] = description.substr(0, description.find(". "));
    }
  }
  return offers;
}

// Where a command line has got to.
class Cursor {
 public:
  explicit Cursor(const CLI::App& app) : path_{&app} {}

  void Pass(const std::string& word) {
    if (std::exchange(awaited_, nullptr) != nullptr || past_options_) return;
    const auto named =
        path_.back()->get_subcommands([&](const CLI::App* one) { return one->check_name(word); });
    if (word == "--") {
      past_options_ = true;
    } else if (word.starts_with('-') && word != "-") {
      const CLI::Option* const option = Find(word);
      if (option != nullptr && option->get_items_expected_max() > 0) awaited_ = option;
    } else if (positionals_ == 0 && !named.empty()) {
      path_.push_back(named.front());
    } else {
      ++positionals_;
    }
  }

  Offers OffersFor(const std::string& word) const {
    if (past_options_) return {};
    if (awaited_ != nullptr) return ValuesOf(*awaited_);
    if (!word.starts_with('-')) return Positionals();
    const size_t sign = word.find('=');
    if (sign == std::string::npos) return Flags();
    Offers offers;
    if (const CLI::Option* const option = Find(word.substr(0, sign))) {
      for (const auto& [value, meaning] : ValuesOf(*option))
        offers[word.substr(0, sign + 1) + value] = meaning;
    }
    return offers;
  }

 private:
  const CLI::Option* Find(const std::string& flag) const {
    for (const CLI::App* const command : std::views::reverse(path_)) {
      if (const CLI::Option* const option = command->get_option_no_throw(flag)) return option;
    }
    return nullptr;
  }

  Offers Flags() const {
    Offers offers;
    for (const CLI::App* const command : path_) {
      // One without a group is not in the help either.
      for (const CLI::Option* const option :
           command->get_options([](auto* one) { return !one->get_group().empty(); })) {
        for (const std::string& name : option->get_lnames()) offers["--" + name] = option->get_description();
      }
    }
    return offers;
  }

  Offers Positionals() const {
    const auto options =
        path_.back()->get_options([](const CLI::Option* one) { return one->get_positional(); });
    Offers offers = positionals_ < options.size() ? ValuesOf(*options[positionals_]) : Offers();
    for (const CLI::App* const command : path_.back()->get_subcommands({})) {
      if (positionals_ == 0 && !command->get_group().empty())
        offers[command->get_name()] = command->get_description();
    }
    return offers;
  }

  std::vector<const CLI::App*> path_;     // The program, and the commands that have been named.
  const CLI::Option* awaited_ = nullptr;  // The option whose value comes next.
  size_t positionals_ = 0;
  bool past_options_ = false;
};

}  // namespace

void AddCompletionCommand(CLI::App& app, std::vector<Command>& commands) {
  const std::map<std::string, const char*> scripts = {{"bash", kBash}, {"zsh", kZsh}, {"fish", kFish}};
  const auto shell = std::make_shared<std::string>();
  CLI::App* completion =
      app.add_subcommand("completion", "Print the script that makes a shell complete commands");
  completion->add_option("shell", *shell)->required()->check(CLI::IsMember(scripts));
  commands.push_back(
      {completion, [=](const Context& /*context*/) { return StandardOutput().Write(scripts.at(*shell)); }});
}

void PrintCompletions(const CLI::App& app, std::span<char* const> words) {
  if (words.empty()) return;
  Cursor cursor(app);
  for (const char* const word : words.first(words.size() - 1)) cursor.Pass(word);
  for (const auto& [offer, meaning] : cursor.OffersFor(words.back())) {
    if (offer.starts_with(words.back())) fmt::print("{}\t{}\n", offer, meaning.substr(0, meaning.find('\n')));
  }
}

}  // namespace remora::cli
