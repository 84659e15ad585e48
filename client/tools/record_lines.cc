#include "client/tools/record_lines.h"

#include <absl/strings/escaping.h>

#include <nlohmann/json.hpp>

#include "client/json/json_mapping.h"
#include "common/status.h"
#include "common/utf8.h"

namespace remora::client {
namespace {

namespace pb = google::protobuf;

const pb::OneofDescriptor& RecordTypes() { return *v1::Record::descriptor()->FindOneofByName("type"); }

// The other spellings that files use for some fields.
void Normalise(Json& line) {
  if (Member(line, "locked").is_boolean()) line["locked"] = line["locked"].get<bool>() ? 1 : 0;
  if (Member(line, "resolved").is_number()) line["resolved"] = line["resolved"] != 0;
  if (Member(line, "msg_id").is_number()) line["msg_id"] = ToText(line["msg_id"]);
  // An id that is no integer is dropped. Imported rows get new ids, so only the links to it are lost.
  if (v1::FolderRecord probe; !FromJson(Json::object({{"id", Member(line, "id")}}), probe).ok())
    line.erase("id");
  if (Member(line, "keywords").is_array()) {
    std::string joined;
    for (const Json& word : line["keywords"]) {
      joined += (joined.empty() ? "" : " ") + (word.is_string() ? word.get<std::string>() : ToText(word));
    }
    line["keywords"] = joined;
  }
  // A vector can be made again; its record must not be lost over it.
  const Json& vector = Member(line, "embedding_b64");
  if (std::string bytes;
      !vector.is_string() || !absl::Base64Unescape(vector.get_ref<const std::string&>(), &bytes)) {
    line.erase("embedding_b64");
  }
}

absl::Status Read(std::string_view text, v1::Record& record) {
  Json line;
  RETURN_IF_ERROR(ParseJson(text, line, BrokenText::kReplace));
  if (!line.is_object()) return InvalidArgument("not a JSON object");
  const Json& type = Member(line, "_type");
  if (type.is_null()) return absl::OkStatus();
  const std::string name = type.is_string() ? type.get<std::string>() : "";
  const pb::FieldDescriptor* field = v1::Record::descriptor()->FindFieldByName(name);
  if (field == nullptr || field->containing_oneof() != &RecordTypes() || field->message_type() == nullptr) {
    return InvalidArgument("unknown _type {}", utf8::Prefix(ToText(type), 40));
  }
  Normalise(line);
  return FromJson(line, *v1::Record::GetReflection()->MutableMessage(&record, field));
}

}  // namespace

std::string RecordToLine(const v1::Record& record) {
  const pb::FieldDescriptor* field =
      v1::Record::GetReflection()->GetOneofFieldDescriptor(record, &RecordTypes());
  if (field == nullptr || field->message_type() == nullptr) return "";
  Json line = {{"_type", field->name()}};
  line.update(ToJson(v1::Record::GetReflection()->GetMessage(record, field)));
  return ToText(line);
}

std::optional<v1::Record> RecordFromLine(std::string_view line) {
  if (utf8::Trim(line).empty()) return std::nullopt;
  v1::Record record;
  if (const absl::Status status = Read(line, record); !status.ok())
    record.set_unreadable(std::string(Message(status)));
  if (record.type_case() == v1::Record::TYPE_NOT_SET) return std::nullopt;
  return record;
}

}  // namespace remora::client
