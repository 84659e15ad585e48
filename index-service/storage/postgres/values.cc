#include "index-service/storage/postgres/values.h"

#include <bit>
#include <cctype>

namespace remora::storage {
namespace {

// From pg_type, where they never change.
constexpr Oid kInferred = 0;
constexpr Oid kBytea = 17;
constexpr Oid kBigint = 20;
constexpr Oid kText = 25;
constexpr Oid kDouble = 701;

constexpr char kEscape = '\1';

std::string BigEndian(uint64_t bits) {
  std::string bytes(sizeof bits, '\0');
  for (auto byte = bytes.rbegin(); byte != bytes.rend(); ++byte, bits >>= 8U) *byte = static_cast<char>(bits);
  return bytes;
}

bool NeedsEscape(char byte) { return byte == '\0' || byte == kEscape; }

std::string Escape(std::string_view text) {
  std::string escaped;
  for (const char byte : text) {
    if (NeedsEscape(byte)) escaped += kEscape;
    escaped += NeedsEscape(byte) ? static_cast<char>(byte + 1) : byte;
  }
  return escaped;
}

std::string Unescape(std::string_view escaped) {
  std::string text;
  for (size_t i = 0; i < escaped.size(); ++i)
    text +=
        escaped[i] == kEscape && i + 1 < escaped.size() ? static_cast<char>(escaped[++i] - 1) : escaped[i];
  return text;
}

bool Mentions(std::string_view sql, size_t position) {
  const std::string placeholder = fmt::format("${}", position);
  for (size_t at = sql.find(placeholder); at != std::string_view::npos; at = sql.find(placeholder, at + 1)) {
    const size_t end = at + placeholder.size();
    if (end == sql.size() || std::isdigit(static_cast<unsigned char>(sql[end])) == 0) return true;
  }
  return false;
}

}  // namespace

PostgresArguments::PostgresArguments(std::string_view sql, const Values& arguments)
    : formats(arguments.size(), 1) {
  for (const Value& argument : arguments) {
    const Value::Variant& value = argument.get();
    if (const auto* number = std::get_if<int64_t>(&value)) {
      Add(kBigint, encoded_.emplace_back(BigEndian(static_cast<uint64_t>(*number))));
    } else if (const auto* real = std::get_if<double>(&value)) {
      Add(kDouble, encoded_.emplace_back(BigEndian(std::bit_cast<uint64_t>(*real))));
    } else if (const auto* text = std::get_if<std::string_view>(&value)) {
      Add(kText, std::ranges::any_of(*text, NeedsEscape) ? encoded_.emplace_back(Escape(*text)) : *text);
    } else if (const auto* blob = std::get_if<Blob>(&value)) {
      Add(kBytea, blob->bytes);
    } else {
      // The server infers a NULL's type from its placeholder. An unused argument has none, so it gets text.
      Add(Mentions(sql, types.size() + 1) ? kInferred : kText, {});
      values.back() = nullptr;
    }
  }
}

void PostgresArguments::Add(Oid type, std::string_view bytes) {
  types.push_back(type);
  values.push_back(bytes.empty() ? "" : bytes.data());
  lengths.push_back(static_cast<int>(bytes.size()));
}

std::string_view PostgresRow::Raw(int column) const {
  return {PQgetvalue(result_, row_, column), static_cast<size_t>(PQgetlength(result_, row_, column))};
}

// Of any width, booleans included.
int64_t PostgresRow::Integer(int column) const {
  const std::string_view bytes = Raw(column);
  uint64_t bits = !bytes.empty() && static_cast<signed char>(bytes.front()) < 0 ? UINT64_MAX : 0;
  for (const char byte : bytes) bits = bits << 8U | static_cast<unsigned char>(byte);
  return static_cast<int64_t>(bits);
}

std::string_view PostgresRow::Bytes(int column) const {
  const std::string_view bytes = Raw(column);
  if (PQftype(result_, column) == kBytea || bytes.find(kEscape) == std::string_view::npos) return bytes;
  return *decoded_.emplace_back(std::make_unique<std::string>(Unescape(bytes)));
}

}  // namespace remora::storage
