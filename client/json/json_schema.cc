#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "client/json/json_mapping.h"
#include "proto/schema.h"

namespace remora::client {
namespace {

namespace pb = google::protobuf;
using Field = pb::FieldDescriptor;

Json Bound(double value) {
  return value == std::floor(value) ? Json(static_cast<int64_t>(value)) : Json(value);
}

Json FieldSchema(const Field& field);

Json ValueSchema(const Field& field, const v1::JsonOptions& options) {
  if (options.schema_as_shorthand()) return FieldSchema(*proto::ShorthandOf(*field.message_type()));
  if (field.cpp_type() == Field::CPPTYPE_MESSAGE) return SchemaOf(*field.message_type());
  if (options.raw() != v1::JsonOptions::RAW_NO) {
    // Some editors want `properties` on every object.
    return {{"type", "object"},
            {"properties",
             options.raw_properties().empty() ? Json::object() : Json::parse(options.raw_properties())}};
  }
  Json schema = {{"type", "string"}};
  if (field.cpp_type() == Field::CPPTYPE_BOOL) schema["type"] = "boolean";
  if (field.cpp_type() == Field::CPPTYPE_INT64) schema["type"] = "integer";
  if (field.cpp_type() == Field::CPPTYPE_DOUBLE) schema["type"] = "number";
  if (options.has_minimum()) schema["minimum"] = Bound(options.minimum());
  if (options.has_maximum()) schema["maximum"] = Bound(options.maximum());
  for (const std::string& choice : options.choices()) schema["enum"].push_back(choice);
  return schema;
}

Json FieldSchema(const Field& field) {
  Json value = ValueSchema(field, proto::JsonOptionsOf(field));
  return field.is_repeated() ? Json{{"type", "array"}, {"items", std::move(value)}} : value;
}

// Some model APIs refuse the keywords `default` and `maxItems`, so these are said in words.
std::string Describe(const v1::JsonOptions& options) {
  std::string text = options.description();
  if (options.max_items() > 0) text += fmt::format(" At most {}.", options.max_items());
  if (!options.fallback().empty()) text += fmt::format(" Default {}.", options.fallback());
  return text.starts_with(' ') ? text.substr(1) : text;
}

}  // namespace

Json SchemaOf(const pb::Descriptor& type, RareFields rare) {
  Json schema = {{"type", "object"}, {"properties", Json::object()}};
  for (int i = 0; i < type.field_count(); ++i) {
    const Field& field = *type.field(i);
    const v1::JsonOptions& options = proto::JsonOptionsOf(field);
    if (options.hidden() || (options.rare() && rare == RareFields::kLeftOut)) continue;
    if (options.flatten()) {
      schema["properties"].update(SchemaOf(*field.message_type(), rare)["properties"]);
      continue;
    }
    Json property = FieldSchema(field);
    if (std::string text = Describe(options); !text.empty()) property["description"] = std::move(text);
    schema["properties"][proto::JsonKey(field)] = std::move(property);
    if (options.required()) schema["required"].push_back(proto::JsonKey(field));
  }
  return schema;
}

}  // namespace remora::client
