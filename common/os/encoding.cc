#include "common/os/encoding.h"

#include <absl/cleanup/cleanup.h>
#include <iconv.h>

#include <array>
#include <cerrno>
#include <cstdint>

#include "common/status.h"

namespace remora {
namespace {

constexpr std::array<Encoding, 3> kMarkedEncodings = {
    {{kUtf8Mark}, {"\xFF\xFE", "UTF-16LE"}, {"\xFE\xFF", "UTF-16BE"}}};

// Appends to `output`, and returns how much of `input` it used.
absl::StatusOr<size_t> Convert(const char* from, const char* to, std::string_view input,
                               std::string& output) {
  iconv_t converter = iconv_open(to, from);
  if (reinterpret_cast<intptr_t>(converter) == -1)
    return FailedPrecondition("this system's iconv cannot convert {} to {}; save the file as UTF-8", from,
                              to);
  const absl::Cleanup release = [converter] { iconv_close(converter); };

  char* next = const_cast<char*>(input.data());
  size_t left = input.size();
  std::array<char, 16384> buffer{};
  while (left > 0) {
    char* end = buffer.data();
    size_t room = buffer.size();
    const int error = iconv(converter, &next, &left, &end, &room) == SIZE_MAX ? errno : 0;
    output.append(buffer.data(), end);
    if (error == EINVAL) break;  // The input ends inside a character.
    if (error != 0 && error != E2BIG) return InvalidArgument("the text is not valid {}", from);
  }
  return input.size() - left;
}

}  // namespace

Encoding EncodingOf(std::string_view bytes) {
  for (const Encoding& encoding : kMarkedEncodings) {
    if (bytes.starts_with(encoding.mark)) return encoding;
  }
  return {};
}

absl::StatusOr<size_t> DecodeText(Encoding encoding, std::string_view bytes, std::string& text) {
  if (!encoding.is_utf8()) return Convert(encoding.utf16_name, "UTF-8", bytes, text);
  text += bytes;
  return bytes.size();
}

absl::StatusOr<std::string> EncodeText(Encoding encoding, std::string_view text) {
  std::string bytes(encoding.mark);
  if (encoding.is_utf8()) return bytes.append(text);
  ASSIGN_OR_RETURN(const size_t used, Convert("UTF-8", encoding.utf16_name, text, bytes));
  if (used < text.size()) return InvalidArgument("the text is not valid UTF-8");
  return bytes;
}

}  // namespace remora
