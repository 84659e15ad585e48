#include "index-service/rpc/messages/reply_tokens.h"

#include <string>

#include "index-service/text/token_estimate.h"
#include "proto/schema.h"

namespace remora::rpc {
namespace {

namespace pb = google::protobuf;
using Field = pb::FieldDescriptor;

// The quotes, brackets and separators around a key or a value. Neighbours merge, as in `":` and `"},`.
constexpr int64_t kPunctuation = 2;
// A rounded real number, a boolean or null.
constexpr int64_t kOtherValue = 6;

bool IsWrittenWhenUnset(const Field& field) {
  const v1::JsonOptions::Unset unset = proto::JsonOptionsOf(field).unset();
  return unset == v1::JsonOptions::UNSET_NULL ||
         (unset == v1::JsonOptions::UNSET_DEFAULT && !field.has_presence());
}

// Of a singular field, or of element `index` of a repeated one.
int64_t ValueTokens(const pb::Message& message, const Field& field, int index) {
  const pb::Reflection& r = *message.GetReflection();
  const bool one = !field.is_repeated();
  switch (field.cpp_type()) {
    case Field::CPPTYPE_STRING:
      return text::EstimateTokens(one ? r.GetString(message, &field)
                                      : r.GetRepeatedString(message, &field, index));
    case Field::CPPTYPE_INT64:
      return text::EstimateTokens(
          std::to_string(one ? r.GetInt64(message, &field) : r.GetRepeatedInt64(message, &field, index)));
    case Field::CPPTYPE_MESSAGE:
      return EstimateReplyTokens(one ? r.GetMessage(message, &field)
                                     : r.GetRepeatedMessage(message, &field, index));
    default:
      return kOtherValue;
  }
}

}  // namespace

int64_t EstimateReplyTokens(const pb::Message& reply) {
  const pb::Descriptor& type = *reply.GetDescriptor();
  const pb::Reflection& reflection = *reply.GetReflection();
  int64_t tokens = 0;
  for (int i = 0; i < type.field_count(); ++i) {
    const Field& field = *type.field(i);
    const int values = field.is_repeated() ? reflection.FieldSize(reply, &field)
                                           : static_cast<int>(reflection.HasField(reply, &field));
    if (values == 0 && !IsWrittenWhenUnset(field)) continue;
    tokens += text::EstimateTokens(proto::JsonKey(field)) + kPunctuation + (values == 0 ? kOtherValue : 0);
    for (int index = 0; index < values; ++index) tokens += ValueTokens(reply, field, index) + kPunctuation;
  }
  return tokens;
}

}  // namespace remora::rpc
