#include "index-service/rpc/guard/redaction.h"

#include "common/status.h"
#include "common/utf8.h"
#include "index-service/memory/core/source_and_metadata.h"
#include "index-service/text/secrets/secrets.h"
#include "proto/schema.h"

namespace remora::rpc {
namespace {

namespace pb = proto::pb;
using Field = pb::FieldDescriptor;

absl::StatusOr<std::string> Clean(std::string text, const Field& field, text::SecretCounts& counts,
                                  text::KnownSecrets& learnt) {
  if (proto::JsonOptionsOf(field).raw() != v1::JsonOptions::RAW_NO) {
    memory::RemoveSecretsFromJson(text, counts);
    return text;
  }
  const bool was_blank = utf8::Trim(text).empty();
  text::SecretCounts found;
  text::RemoveSecrets(text, found, &learnt);
  for (const auto& [kind, count] : found) counts[kind] += count;
  if (!proto::JsonOptionsOf(field).body()) return text;
  if (found.contains(text::kUnclosedPrivate)) {
    return InvalidArgument(
        "{} opens <private> and never closes it, so nothing was stored; close it, or put it in backticks to "
        "name the tag",
        field.name());
  }
  if (!was_blank && utf8::Trim(text).empty())
    return InvalidArgument("all of {} is marked private, so nothing was stored", field.name());
  return text;
}

using Rewriter = absl::FunctionRef<absl::StatusOr<std::string>(std::string, const Field&)>;

absl::Status RewriteProse(pb::Message& message, bool inside_prose, Rewriter rewrite) {
  const pb::Reflection& r = *message.GetReflection();
  std::vector<const Field*> present;
  r.ListFields(message, &present);
  for (const Field* field : present) {
    const bool prose = inside_prose || proto::JsonOptionsOf(*field).prose();
    const bool many = field->is_repeated();
    for (int i = 0; i < (many ? r.FieldSize(message, field) : 1); ++i) {
      if (field->type() == Field::TYPE_MESSAGE && !field->is_map()) {
        RETURN_IF_ERROR(RewriteProse(
            many ? *r.MutableRepeatedMessage(&message, field, i) : *r.MutableMessage(&message, field), prose,
            rewrite));
      } else if (field->type() == Field::TYPE_STRING && prose) {
        ASSIGN_OR_RETURN(
            std::string clean,
            rewrite(many ? r.GetRepeatedString(message, field, i) : r.GetString(message, field), *field));
        many ? r.SetRepeatedString(&message, field, i, std::move(clean))
             : r.SetString(&message, field, std::move(clean));
      }
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status Redact(pb::Message& request, v1::Notices& notices,
                    absl::FunctionRef<text::KnownSecrets(const text::KnownSecrets&)> learn) {
  text::SecretCounts counts;
  text::KnownSecrets found;
  bool has_prose = false;
  RETURN_IF_ERROR(RewriteProse(request, false, [&](std::string text, const Field& field) {
    has_prose = true;
    return Clean(std::move(text), field, counts, found);
  }));
  if (const text::KnownSecrets known = has_prose ? learn(found) : found; !known.empty()) {
    RETURN_IF_ERROR(RewriteProse(request, false, [&](std::string text, const Field& field) {
      if (proto::JsonOptionsOf(field).raw() == v1::JsonOptions::RAW_NO) {
        known.Remove(text, counts);
      } else {
        memory::RemoveSecretsFromJson(text, counts, &known);
      }
      return text;
    }));
  }
  notices.mutable_redacted()->insert(counts.begin(), counts.end());
  return absl::OkStatus();
}

}  // namespace remora::rpc
