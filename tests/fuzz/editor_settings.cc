// An editor's settings, as JSON with comments and as TOML, and the change that set-up makes to them.
#include <nlohmann/json.hpp>

#include "cli/documents/document.h"
#include "tests/fuzz/target.h"

namespace remora::fuzz {
namespace {

namespace setup = cli::setup;

void Edit(setup::Document& document) {
  const setup::KeyPath path = {"servers", "remora"};
  const setup::KeyPath neighbour = {"servers", "other"};
  const setup::Json entry = {{"args", {"--tools", "core"}}, {"command", "/opt/my tools/remora-mcp"}};
  const std::optional<setup::Json> before = document.Get(neighbour);
  if (!document.Set(path, entry).ok()) return;
  Require(document.Get(path).has_value(), "what was set is there");
  if (!document.Remove(path).ok()) return;
  Require(!document.Get(path), "what was removed is gone");
  Require(document.Get(neighbour).value_or(nullptr).dump() == before.value_or(nullptr).dump(),
          "the rest stays");
}

void Run(std::string_view input) {
  for (const auto parse : {setup::ParseJsonDocument, setup::ParseTomlDocument}) {
    const absl::StatusOr<std::unique_ptr<setup::Document>> document = parse(std::string(input));
    if (document.ok()) Edit(**document);
  }
}

}  // namespace

Target EditorSettings() { return {.name = "editor_settings", .run = Run}; }

}  // namespace remora::fuzz
