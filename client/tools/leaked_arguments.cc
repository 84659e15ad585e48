#include "client/tools/leaked_arguments.h"

#include <nlohmann/json.hpp>

#include "common/status.h"
#include "common/utf8.h"

namespace remora::client {
namespace {

// The name that the tag at the start of `text` gives: `<parameter name="kind">` or `<kind>`.
std::string_view NameInTag(std::string_view text) {
  constexpr std::string_view kParameter = "<parameter name=\"";
  if (!text.starts_with('<')) return "";
  text.remove_prefix(text.starts_with(kParameter) ? kParameter.size() : 1);
  return text.substr(0, text.find_first_of("\"><"));
}

}  // namespace

absl::Status CheckNoArgumentLeaked(const Json& arguments, const google::protobuf::Descriptor& type) {
  if (!arguments.is_object()) return absl::OkStatus();
  Json schema;
  for (const auto& [name, value] : arguments.items()) {
    if (!value.is_string()) continue;
    const std::string_view text = value.get_ref<const std::string&>();
    for (const std::string& tag : {name, std::string("parameter")}) {
      const std::string closing = fmt::format("</{}>", tag);
      const size_t at = text.find(closing);
      // The argument's own opening tag is never part of its text, so a pair of tags is an example.
      if (at == std::string_view::npos || text.find("<" + tag) < at) continue;
      if (schema.is_null()) schema = SchemaOf(type);
      const std::string_view next = NameInTag(utf8::TrimStart(text.substr(at + closing.size())));
      if (next == "/invoke" ||
          (!Member(Member(schema, "properties"), next).is_null() && Member(arguments, next).is_null())) {
        return InvalidArgument(
            "{} runs on past {} into the markup of the call, so nothing was done; call again, with each "
            "argument by itself",
            name, closing);
      }
    }
  }
  return absl::OkStatus();
}

}  // namespace remora::client
