#include "cli/commands/arguments.h"

#include <CLI/App.hpp>
#include <CLI/Formatter.hpp>
#include <nlohmann/json.hpp>

#include "client/project/project.h"
#include "common/status.h"
#include "common/store/traits.h"
#include "common/utf8.h"

namespace remora::cli {
namespace {

using client::Json;

bool IsUtf8(const Json& value) {
  if (value.is_string()) return utf8::IsValid(value.get_ref<const std::string&>());
  return !value.is_structured() || std::ranges::all_of(value, IsUtf8);
}

}  // namespace

Arguments::Arguments(CLI::App* command)
    : command_(command), gathered_(std::make_shared<Json>(Json::object())) {}

CLI::Option* Arguments::Text(const char* flags, const char* key, const char* value_name,
                             const char* description) const {
  const auto take = [gathered = gathered_, key](const std::string& text) { (*gathered)[key] = text; };
  return command_->add_option_function<std::string>(flags, take, description)->type_name(value_name);
}

CLI::Option* Arguments::Choice(const char* flags, const char* key, std::vector<std::string> choices,
                               const char* description) const {
  return Text(flags, key, "TEXT", description)->check(CLI::IsMember(std::move(choices)));
}

CLI::Option* Arguments::Flag(const char* flags, const char* key, const char* description, bool value) const {
  return command_->add_flag_callback(
      flags, [gathered = gathered_, key, value] { (*gathered)[key] = value; }, description);
}

CLI::Option* Arguments::List(const char* flags, const char* key, const char* value_name,
                             const char* description) const {
  const auto take = [gathered = gathered_, key](const CLI::results_t& values) {
    Json& list = (*gathered)[key] = Json::array();
    std::ranges::copy_if(values, std::back_inserter(list),
                         [](const std::string& value) { return !value.empty(); });
    return true;
  };
  return command_->add_option(flags, take, description)->take_all()->type_name(value_name);
}

CLI::Option* Arguments::Project(const char* description) const {
  return Text("-p,--project", "project_id", "PROJECT", description);
}

CLI::Option* Arguments::Kind(const char* description) const {
  return Choice("-k,--kind", "kind", {kMemoryKinds.begin(), kMemoryKinds.end()}, description);
}

CLI::Option* Arguments::Tags(const char* description) const {
  return List("-t,--tag", "tags", "TAG", description)->delimiter(',');
}

absl::StatusOr<Json> Arguments::For(const Context& context) const {
  Json arguments = *gathered_;
  arguments["agent_id"] = context.agent();
  if (const Json& project = client::Member(arguments, "project_id"); project == "." || project == "auto") {
    Settings automatic = context.settings;
    automatic.project = "auto";
    arguments["project_id"] = WorkingProject(automatic).id;
  } else if (project == "*" && context.settings.project.empty()) {
    arguments.erase("project_id");
  }
  for (const auto& [key, value] : arguments.items()) {
    if (!IsUtf8(value)) return InvalidArgument("{} must be valid UTF-8", key);
  }
  return arguments;
}

// CLI11 reads "[a, b]" as a list when an option takes any number of values, but not when it expects very
// many.
void AddWords(CLI::App& command, const char* name, std::vector<std::string>& words, const char* description) {
  constexpr int kVeryMany = 1 << 20;
  struct WithoutTheCount : CLI::Formatter {
    std::string make_option_usage(const CLI::Option* option) const override {
      return "[" + option->get_name(true) + "...]";
    }
  };
  command.formatter(std::make_shared<WithoutTheCount>());
  command.add_option(name, words, description)
      ->expected(kVeryMany)
      ->allow_extra_args(false)
      ->take_all()
      ->option_text("...");
}

absl::StatusOr<RecordRef> ParseRef(const std::string& text) {
  for (const std::string& spelling : {text, "mem:" + text}) {
    if (const std::optional<RecordRef> ref = RecordRef::Parse(spelling)) return *ref;
  }
  return InvalidArgument("\"{}\" is no ref; give one such as mem:7, or just 7", text);
}

absl::StatusOr<int64_t> ParseMemoryRef(const std::string& text) {
  ASSIGN_OR_RETURN(const RecordRef ref, ParseRef(text));
  if (ref.kind != RecordKind::kMemory)
    return InvalidArgument("{} is an episode, and this takes a memory", text);
  return ref.id;
}

absl::StatusOr<Json> ParseRefs(std::span<const std::string> texts) {
  Json refs = Json::array();
  for (const std::string& text : texts) {
    ASSIGN_OR_RETURN(const RecordRef ref, ParseRef(text));
    refs.push_back(ref.ToString());
  }
  return refs;
}

}  // namespace remora::cli
