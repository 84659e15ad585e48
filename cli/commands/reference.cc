#include "cli/commands/reference.h"

#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>

#include <nlohmann/json.hpp>

#include "client/json/json_mapping.h"
#include "client/tools/tool_catalogue.h"
#include "common/settings/settings.h"
#include "common/status.h"

namespace remora::cli {
namespace {

namespace pb = proto::pb;
using client::Json;
using client::Member;

std::string Cell(std::string_view text) { return absl::StrReplaceAll(std::string(text), {{"|", "\\|"}}); }

std::string TypeOf(const Json& schema) {
  std::string type = schema["type"];
  if (type == "array") return "array of " + TypeOf(schema["items"]);
  if (schema.contains("enum")) return absl::StrJoin(schema["enum"].get<std::vector<std::string>>(), " \\| ");
  if (schema.contains("minimum")) type += " from " + client::ToText(schema["minimum"]);
  if (schema.contains("maximum")) type += " to " + client::ToText(schema["maximum"]);
  std::vector<std::string> keys;
  for (const auto& [key, property] : Member(schema, "properties").items()) keys.push_back("`" + key + "`");
  return keys.empty() ? type : fmt::format("{} ({})", type, absl::StrJoin(keys, ", "));
}

std::string ArgumentRows(const pb::Descriptor& type) {
  const Json schema = client::SchemaOf(type);
  std::string rows;
  for (int i = 0; i < type.field_count(); ++i) {
    const std::string key = proto::JsonKey(*type.field(i));
    const v1::JsonOptions& options = proto::JsonOptionsOf(*type.field(i));
    if (options.flatten()) rows += ArgumentRows(*type.field(i)->message_type());
    if (options.hidden() || options.flatten()) continue;
    const Json& property = schema["properties"][key];
    rows += fmt::format(
        "| `{}`{} | {}{} | {} |\n", key, options.required() ? " (required)" : "", TypeOf(property),
        options.max_length() > 0 ? fmt::format(", up to {} characters", options.max_length()) : "",
        Cell(property.value("description", "")));
  }
  return rows;
}

std::string ArgumentTable(const pb::Descriptor& type) {
  const std::string rows = ArgumentRows(type);
  return rows.empty() ? "" : fmt::format("| Argument | Type | Meaning |\n|---|---|---|\n{}\n", rows);
}

// "a, b?, c: [{d}]", two levels deep.
std::string Shape(const pb::Descriptor& type, bool nested = false) {
  std::vector<std::string> keys;
  for (int i = 0; i < type.field_count(); ++i) {
    const pb::FieldDescriptor& field = *type.field(i);
    const v1::JsonOptions::Unset unset = proto::JsonOptionsOf(field).unset();
    const bool optional = unset == v1::JsonOptions::UNSET_ABSENT ||
                          (field.has_presence() && unset != v1::JsonOptions::UNSET_NULL);
    if (proto::JsonOptionsOf(field).flatten() && field.message_type() != nullptr) {
      const std::string inner = Shape(*field.message_type(), true);
      keys.push_back(inner.substr(1, inner.size() - 2));
      continue;
    }
    std::string key = proto::JsonKey(field) + (optional ? "?" : "");
    if (field.message_type() != nullptr && !field.is_map() && !nested) {
      const std::string inner = Shape(*field.message_type(), true);
      key += field.is_repeated() ? ": [" + inner + "]" : ": " + inner;
    }
    keys.push_back(std::move(key));
  }
  return "{" + absl::StrJoin(keys, ", ") + "}";
}

std::string_view EffectOf(const v1::ToolOptions& options) {
  if (options.read_only()) return "Reads";
  return options.destructive() ? "Can remove or replace data" : "Writes";
}

std::string_view ReachOf(const SettingSpec& spec) {
  if (spec.reach == SettingSpec::Reach::kRemembered) return " The store remembers it.";
  return spec.secret ? " Never stored or logged, and not a flag." : "";
}

}  // namespace

std::string ToolReference() {
  std::string page =
      "# Tools\n\n<!-- Generated from proto/ by scripts/docs. -->\n\n"
      "Each tool answers with one JSON object; `key?` is there only when it applies. [mcp.md](mcp.md) gives "
      "the failure shapes, and [memories.md](memories.md) the rules for scopes, duplicates and limits.\n";
  for (const client::Tool& tool : client::AllTools()) {
    page += fmt::format("\n## {}\n\n{}\n\n{}{}. RPC `{}`. Result: `{}`\n", tool.options.name(),
                        tool.options.description(), ArgumentTable(tool.arguments), EffectOf(tool.options),
                        tool.method.full_name(), Shape(tool.result));
  }
  return page;
}

std::string SettingsReference() {
  std::string page = R"(# Settings

<!-- Generated from common/settings/settings_table.cc by scripts/docs. -->

The first of these that gives a value wins, shown here for `EMBEDDING_MODE`:

1. the flag `--embedding-mode`;
2. the variable `REMORA_EMBEDDING_MODE`;
3. the variable `CPERSONA_EMBEDDING_MODE`, then the setting's alias, if it has one;
4. `embedding_mode = "none"` in `config.toml`, in Remora's home, where a relative path starts from the home;
5. what the store remembers, for the settings marked so;
6. the default.

A bad value is an error that names the setting; in a `CPERSONA_` variable or an alias it is a warning, and is
passed over. The settings under "Clients" belong to each client. The others belong to the service, which takes
them from the client that starts it: after changing one, run `remora stop`. A client that was given a value
which would change answers, and that the running service does not have, gets a `settings_notice` in its first
result. A URL with `@` or `?` in it may hold a credential, so the store does not remember it; put it in
`config.toml`.
)";
  for (const SettingGroup& group : SettingGroups()) {
    page += fmt::format("\n## {}\n\n| Setting | Default | Meaning |\n|---|---|---|\n", group.title);
    for (const SettingSpec& spec : group.settings) {
      const std::string choices = absl::StrReplaceAll(std::string(spec.choices), {{" ", "`, `"}});
      page +=
          fmt::format("| `{}` | {} | {}{}{}{} |\n", spec.name,
                      spec.fallback.empty() ? "unset" : fmt::format("`{}`", spec.fallback),
                      Cell(spec.description), choices.empty() ? "" : fmt::format(" One of `{}`.", choices),
                      ReachOf(spec), spec.alias.empty() ? "" : fmt::format(" Alias: `{}`.", spec.alias));
    }
  }
  return page;
}

}  // namespace remora::cli
