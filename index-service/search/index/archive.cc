#include "index-service/search/index/archive.h"

#include <xxhash.h>

#include <cstring>

namespace remora::search {
namespace {

constexpr size_t kAlignment = 64;
constexpr size_t kBufferBytes = size_t{1} << 20U;

size_t PaddingAfter(size_t position) { return (kAlignment - position % kAlignment) % kAlignment; }

}  // namespace

ArchiveWriter::ArchiveWriter(Sink sink)
    : sink_(sink), checksum_(XXH3_createState(), [](XXH3_state_t* state) { XXH3_freeState(state); }) {
  XXH3_64bits_reset(checksum_.get());
}

void ArchiveWriter::Text(std::string_view text) {
  Count(text.size());
  Write(text);
}

void ArchiveWriter::BeginArray(size_t count) {
  Count(count);
  Write(std::string(PaddingAfter(size_), '\0'));
}

void ArchiveWriter::Write(std::string_view bytes) {
  size_ += bytes.size();
  while (!bytes.empty()) {
    const std::string_view piece = bytes.substr(0, kBufferBytes - buffer_.size());
    buffer_.append(piece);
    bytes.remove_prefix(piece.size());
    if (buffer_.size() == kBufferBytes) Flush();
  }
}

void ArchiveWriter::Flush() {
  XXH3_64bits_update(checksum_.get(), buffer_.data(), buffer_.size());
  if (status_.ok()) status_ = sink_(buffer_);
  buffer_.clear();
}

absl::Status ArchiveWriter::Finish() {
  Flush();
  Number(static_cast<int64_t>(XXH3_64bits_digest(checksum_.get())));
  Flush();
  return status_;
}

ArchiveReader::ArchiveReader(std::string_view bytes, std::shared_ptr<const void> owner)
    : bytes_(bytes), owner_(std::move(owner)) {}

void ArchiveReader::VerifyChecksum() {
  uint64_t expected = 0;
  if (!Require(bytes_.size() >= sizeof expected)) return;
  const size_t size = bytes_.size() - sizeof expected;
  std::memcpy(&expected, bytes_.substr(size).data(), sizeof expected);
  Require(XXH3_64bits(bytes_.data(), size) == expected);
}

int64_t ArchiveReader::Number() {
  int64_t number = 0;
  Take(sizeof number).copy(reinterpret_cast<char*>(&number), sizeof number);
  return number;
}

size_t ArchiveReader::Count() {
  const auto count = static_cast<size_t>(Number());
  return Require(count <= bytes_.size() - position_) ? count : 0;
}

std::string_view ArchiveReader::Take(size_t size) {
  if (!Require(size <= bytes_.size() - position_)) return {};
  position_ += size;
  return bytes_.substr(position_ - size, size);
}

std::string_view ArchiveReader::TakeArray(size_t item_size) {
  const size_t count = Count();
  Take(PaddingAfter(position_));
  return Take(count * item_size);
}

}  // namespace remora::search
