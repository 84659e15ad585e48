#include "common/settings/operating_context.h"

#include "common/os/toml_file.h"

namespace remora {
namespace {

using View = toml::node_view<const toml::node>;

// Names the line of `node`, unless it is absent.
absl::Status Fault(View node, std::string_view what) {
  return node ? InvalidArgument("line {}: {}", node.node()->source().begin.line, what)
              : InvalidArgument("{}", what);
}

// Leaves `text` as it is if the key is absent.
absl::Status ReadText(View node, std::string_view name, std::string& text) {
  if (node && !node.is_string()) return Fault(node, fmt::format("{} must be a string", name));
  text = node.value_or(text);
  return absl::OkStatus();
}

absl::Status ReadRegistry(View registry, OperatingContext& context) {
  RETURN_IF_ERROR(ReadText(registry["enforce"], "registry.enforce", context.enforce));
  if (context.enforce != "off" && context.enforce != "warn" && context.enforce != "reject") {
    return Fault(registry["enforce"], "registry.enforce must be off, warn or reject");
  }
  const View projects = registry["project_ids"];
  if (!projects) return absl::OkStatus();
  if (!projects.is_array()) return Fault(projects, "registry.project_ids must be an array");
  for (const toml::node& project : *projects.as_array()) {
    RETURN_IF_ERROR(ReadText(View(project), "each of registry.project_ids", context.projects.emplace_back()));
  }
  return absl::OkStatus();
}

absl::Status ReadDoctrine(View sections, OperatingContext& context) {
  if (!sections) return absl::OkStatus();
  if (!sections.is_array()) return Fault(sections, "doctrine must be written as [[doctrine]]");
  for (const toml::node& section : *sections.as_array()) {
    std::string name;
    RETURN_IF_ERROR(ReadText(View(section)["name"], "doctrine.name", name));
    if (name.empty() || context.doctrine.contains(name))
      return Fault(View(section), "each doctrine needs a name of its own");
    RETURN_IF_ERROR(ReadText(View(section)["body"], "doctrine.body", context.doctrine[name]));
  }
  return absl::OkStatus();
}

absl::Status Read(const toml::table& file, OperatingContext& context) {
  if (file["version"].value_exact<int64_t>() != 1) return Fault(file["version"], "version must be 1");
  for (const char* name : {"instructions", "registry", "defaults"}) {
    if (file[name] && !file[name].is_table())
      return Fault(file[name], fmt::format("{0} must be a table, written [{0}]", name));
  }
  RETURN_IF_ERROR(ReadText(file["context_revision"], "context_revision", context.revision));
  RETURN_IF_ERROR(ReadText(file["instructions"]["summary"], "instructions.summary", context.summary));
  RETURN_IF_ERROR(ReadRegistry(file["registry"], context));
  if (const toml::table* defaults = file["defaults"].as_table()) {
    for (const auto& [agent, project] : *defaults) {
      RETURN_IF_ERROR(
          ReadText(View(project), "each of defaults", context.defaults[std::string(agent.str())]));
    }
  }
  return ReadDoctrine(file["doctrine"], context);
}

}  // namespace

absl::StatusOr<std::optional<OperatingContext>> ReadOperatingContext(const Settings& settings) {
  if (!settings.operating_context) return std::nullopt;
  ASSIGN_OR_RETURN(const std::optional<toml::table> file, ReadTomlFile(settings.operating_context_path));
  if (!file) return std::nullopt;
  OperatingContext context;
  RETURN_IF_ERROR(Annotate(Read(*file, context), settings.operating_context_path.string()));
  return context;
}

}  // namespace remora
