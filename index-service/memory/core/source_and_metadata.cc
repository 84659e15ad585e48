#include "index-service/memory/core/source_and_metadata.h"

#include <absl/strings/ascii.h>

#include <map>
#include <nlohmann/json.hpp>

#include "common/status.h"
#include "common/utf8.h"

namespace remora::memory {
namespace {

using Json = nlohmann::ordered_json;

// Printing and copying JSON recurse.
constexpr size_t kMaxDepth = 64;

// Adding a member to an ordered object takes linear time.
constexpr size_t kMostMembers = 4096;

// Reads JSON without keeping any, and stops where it passes a limit. The parser's own callback would do, but
// takes quadratic time over an array of objects.
class ShapeCheck final : public Json::json_sax_t {
 public:
  bool start_object(size_t /*size*/) override { return Open(); }
  bool start_array(size_t /*size*/) override { return Open(); }
  bool end_object() override { return Close(); }
  bool end_array() override { return Close(); }
  bool key(std::string& /*name*/) override { return ++members_.back() <= kMostMembers; }

  bool null() override { return true; }
  bool boolean(bool /*value*/) override { return true; }
  bool number_integer(int64_t /*value*/) override { return true; }
  bool number_unsigned(uint64_t /*value*/) override { return true; }
  bool number_float(double /*value*/, const std::string& /*text*/) override { return true; }
  bool string(std::string& /*value*/) override { return true; }
  bool binary(Json::binary_t& /*value*/) override { return true; }
  bool parse_error(size_t /*place*/, const std::string& /*token*/,
                   const Json::exception& /*error*/) override {
    return false;
  }

 private:
  bool Open() {
    members_.push_back(0);
    return members_.size() <= kMaxDepth;
  }
  bool Close() {
    members_.pop_back();
    return true;
  }

  std::vector<size_t> members_;  // Of each object or array that is open.
};

// Discarded if it is not JSON, or is too deep or too wide.
Json Parse(std::string_view text) {
  ShapeCheck check;
  return Json::sax_parse(text, &check) ? Json::parse(text, nullptr, /*allow_exceptions=*/false)
                                       : Json(Json::value_t::discarded);
}

std::optional<std::string> TypeMeantBy(const Json& value) {
  if (!value.is_string()) return std::nullopt;
  const std::string word =
      absl::AsciiStrToLower(std::string(utf8::Trim(value.get_ref<const std::string&>())));
  if (word == "user") return "User";
  if (word == "agent" || word == "assistant" || word == "ai") return "Agent";
  if (word == "system" || word == "session") return "System";
  return std::nullopt;
}

// {"User": "mika"} and {"Agent": {"id": "x"}}.
std::optional<Json> FromTagged(const std::string& type, const Json& value) {
  Json source = {{"type", type}, {"id", ""}, {"name", ""}};
  if (value.is_string()) {
    source["id"] = value;
    if (type != "System") source["name"] = value;
  } else if (value.is_object()) {
    source.update(value);
    source["type"] = type;
  } else {
    return std::nullopt;
  }
  return source;
}

// Ids are sometimes numbers.
std::string Member(const Json& object, const char* key) {
  const auto member = object.find(key);
  if (member == object.end()) return "";
  if (member->is_string()) return member->get<std::string>();
  return member->is_number_integer() ? member->dump() : "";
}

void RemoveSecrets(Json& value, text::SecretCounts& counts, const text::KnownSecrets* known) {
  if (value.is_string()) text::RemoveSecrets(value.get_ref<std::string&>(), counts);
  if (value.is_string() && known != nullptr) known->Remove(value.get_ref<std::string&>(), counts);
  if (value.is_array()) {
    for (Json& item : value) RemoveSecrets(item, counts, known);
  }
  if (!value.is_object()) return;
  constexpr const char* kRedacted = "[redacted]";
  Json clean = Json::object();
  std::map<std::string, int> repeats;  // Keys may differ only in their secrets.
  for (auto& [key, member] : value.get_ref<Json::object_t&>()) {
    std::string name = key;
    text::RemoveSecrets(name, counts);
    if (member.is_string() && text::NamesSecret(name) && member != kRedacted &&
        !member.get_ref<std::string&>().empty()) {
      member = kRedacted;
      ++counts["password"];
    }
    RemoveSecrets(member, counts, known);
    std::string unique = name;
    while (clean.contains(unique)) unique = fmt::format("{} ({})", name, ++repeats[name] + 1);
    clean[unique] = std::move(member);
  }
  value = std::move(clean);
}

}  // namespace

absl::StatusOr<std::string> CompactJson(std::string_view field, std::string_view json) {
  if (json.empty()) return "{}";
  const Json value = Parse(json);
  if (value.is_discarded())
    return InvalidArgument("{} must be JSON, nested at most {} deep, with at most {} members in an object",
                           field, kMaxDepth, kMostMembers);
  return value.dump();
}

bool IsCanonicalType(std::string_view type) { return type == "User" || type == "Agent" || type == "System"; }

std::string CanonicalSource(std::string_view json) {
  Json source = Parse(json);
  if (source.is_string()) {
    const std::optional<std::string> type = TypeMeantBy(source);
    if (type && type != "System") return MakeSource(*type, "", "");
  } else if (source.contains("type")) {
    if (const std::optional<std::string> type = TypeMeantBy(source["type"])) source["type"] = *type;
    return source.dump();
  } else if (source.is_object() && source.size() == 1 && IsCanonicalType(source.begin().key())) {
    if (const std::optional<Json> tagged = FromTagged(source.begin().key(), source.front()))
      return tagged->dump();
  }
  return std::string(json);
}

std::string MakeSource(std::string_view type, std::string_view id, std::optional<std::string_view> name) {
  Json source = {{"type", type}, {"id", id}};
  if (name) source["name"] = *name;
  return source.dump();
}

std::string WithName(std::string_view source, std::string_view name) {
  Json named = Parse(source);
  if (!named.is_object()) return std::string(source);
  named["name"] = utf8::Repair(name);
  return named.dump();
}

void DeriveAttribution(storage::Memory& memory) {
  const Json source = Parse(memory.source);
  memory.source_id = Member(source, "id");
  memory.speaker = Member(source, "name");
  memory.conversation = Member(Parse(memory.metadata), "session_id");
}

bool AddMember(std::string& json, const std::string& key, std::string_view value) {
  Json object = Parse(json);
  if (object.contains(key)) return false;
  if (!object.is_object()) object = Json::object({{"original", object.is_discarded() ? Json(json) : object}});
  object[key] = value;
  json = object.dump();
  return true;
}

void RemoveSecretsFromJson(std::string& json, text::SecretCounts& counts, const text::KnownSecrets* known) {
  Json value = Parse(json);
  if (value.is_discarded()) return;
  RemoveSecrets(value, counts, known);
  json = value.dump();
}

StringMembers ReadStringMembers(std::string_view json, const std::vector<std::string>& keys) {
  const Json object = Parse(json);
  StringMembers members;
  for (const std::string& key : keys) {
    const auto member = object.find(key);
    const bool present = member != object.end() && !member->is_null();
    members.values.push_back(present && member->is_string() ? member->get<std::string>() : "");
    if (present && !member->is_string()) members.mistyped.push_back(key);
  }
  return members;
}

}  // namespace remora::memory
