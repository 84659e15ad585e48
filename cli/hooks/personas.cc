#include "cli/hooks/personas.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>
#include <set>

#include "cli/base/local_files.h"
#include "cli/base/terminal.h"
#include "cli/setup/shared_entries.h"
#include "client/persona.h"
#include "common/os/subprocess.h"
#include "common/status.h"

namespace remora::cli::hooks {
namespace {

namespace fs = std::filesystem;
using client::Json;

constexpr std::string_view kTemplate = R"(<!--
This text opens the briefing of every conversation. Speak to the agent, and be short: the persona shares
the briefing's budget with your memories. Comments, and headings with nothing under them, are left out.
-->

## Role
<!-- Who the agent is to you. "You are a senior reviewer who has seen this go wrong before." -->

## Voice
<!-- Language, tone and length. "Answer in Norwegian. Be blunt. Give the conclusion first." -->

## Ways of working
<!-- What holds in every project. "Ask before you add a dependency." -->
)";

// The default and the one in use count even before they have a file.
std::set<std::string> PersonaNames(const Settings& settings) {
  std::set<std::string> names = {settings.persona, std::string(FindSetting("PERSONA")->fallback)};
  std::error_code error;
  for (fs::directory_iterator entry(settings.home / "profiles", error); entry != fs::directory_iterator();
       entry.increment(error)) {
    const std::string name = entry->path().filename();
    if (IdentifyFile(PersonaPath(settings, name).value_or(fs::path()))) names.insert(name);
  }
  return names;
}

// Returns whether it was missing.
absl::StatusOr<bool> CreateIfMissing(const fs::path& path) {
  std::error_code error;
  if (fs::exists(fs::symlink_status(path, error))) return false;
  RETURN_IF_ERROR(WritePrivateFile(path, kTemplate));
  return true;
}

}  // namespace

absl::Status ListPersonas(const Context& context) {
  Json personas = Json::array();
  std::string lines;
  for (const std::string& name : PersonaNames(context.settings)) {
    Settings settings = context.settings;
    settings.persona = name;
    ASSIGN_OR_RETURN(const fs::path path, PersonaPath(settings, name));
    ASSIGN_OR_RETURN(const std::string text, ReadPersona(settings));
    const bool in_use = name == context.settings.persona;
    personas.push_back(
        {{"name", name}, {"path", path.native()}, {"in_use", in_use}, {"empty", text.empty()}});
    lines += fmt::format("{} {:<16} {}{}\n", in_use ? '*' : ' ', Printable(name), Printable(path.native()),
                         text.empty() ? " (empty)" : "");
  }
  Print(context, {{"personas", std::move(personas)}}, [&] { fmt::print("{}", lines); });
  return absl::OkStatus();
}

absl::Status UsePersona(const Context& context, const std::string& name) {
  ASSIGN_OR_RETURN(const fs::path path, PersonaPath(context.settings, name));
  ASSIGN_OR_RETURN(const bool created, CreateIfMissing(path));
  RETURN_IF_ERROR(setup::SaveSettings(context.settings.home, {{"PERSONA", name}}));
  Print(context, {{"ok", true}, {"persona", name}, {"path", path.native()}, {"created", created}}, [&] {
    fmt::print("New conversations use the persona {}.{}\n", Printable(name),
               created ? " It is new and empty; write it with `remora persona edit`." : "");
  });
  if (const std::string other = CurrentEnvironment()["REMORA_PERSONA"]; !other.empty() && other != name)
    fmt::print(stderr, "remora: in this shell, REMORA_PERSONA still chooses {}\n", Printable(other));
  return absl::OkStatus();
}

absl::Status EditPersona(const Context& context, const std::string& name) {
  ASSIGN_OR_RETURN(const fs::path path,
                   PersonaPath(context.settings, name.empty() ? context.settings.persona : name));
  RETURN_IF_ERROR(CreateIfMissing(path).status());
  // As in git, the variable is shell text, so that it can hold flags. The path stays an argument.
  constexpr const char* kScript = R"(trap : INT QUIT; eval "${VISUAL:-${EDITOR:-vi}} \"\$1\"" ||)"
                                  R"( { echo "remora: the editor ended with status $?" >&2; exit 1; })";
  return ReplaceProcess({"/bin/sh", "-c", kScript, "remora", path}, CurrentEnvironment());
}

absl::Status RequirePersona(const Settings& settings, const std::string& name) {
  const std::set<std::string> names = PersonaNames(settings);
  if (names.contains(name)) return absl::OkStatus();
  return NotFound("there is no persona {}, only {}; `remora persona edit NAME` makes one", name,
                  fmt::join(names, ", "));
}

}  // namespace remora::cli::hooks
