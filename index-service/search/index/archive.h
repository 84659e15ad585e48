// The bytes of an index's snapshot: values and arrays as they lie in memory, then a checksum of them all.
// Arrays are aligned, so a reader can use them in place. Nothing here is portable or kept compatible: a
// snapshot that cannot be read is made again.
#pragma once

#include <absl/functional/function_ref.h>
#include <absl/status/status.h>

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

struct XXH3_state_s;

namespace remora::search {

class ArchiveWriter {
 public:
  using Sink = absl::FunctionRef<absl::Status(std::string_view)>;

  // `sink` must outlive the writer.
  explicit ArchiveWriter(Sink sink);

  void Number(int64_t number) { Items(std::span<const int64_t>(&number, 1)); }
  void Count(size_t count) { Number(static_cast<int64_t>(count)); }
  void Text(std::string_view text);

  template <typename T>
  void Array(std::span<const T> items) {
    BeginArray(items.size());
    Items(items);
  }

  // An array in pieces, which must come to `count` items.
  void BeginArray(size_t count);
  template <typename T>
  void Items(std::span<const T> items) {
    static_assert(std::is_trivially_copyable_v<T>);
    Write({reinterpret_cast<const char*>(items.data()), items.size_bytes()});
  }

  // Returns the sink's first failure.
  absl::Status Finish();

 private:
  void Write(std::string_view bytes);
  void Flush();

  Sink sink_;
  std::unique_ptr<XXH3_state_s, void (*)(XXH3_state_s*)> checksum_;
  std::string buffer_;
  size_t size_ = 0;
  absl::Status status_;
};

// After a failure every read gives zero or nothing, so a caller need only ask ok() before it uses what it
// read.
class ArchiveReader {
 public:
  // `owner` keeps `bytes` alive. They must be aligned as malloc would have them.
  ArchiveReader(std::string_view bytes, std::shared_ptr<const void> owner);

  // Reads every byte, so check the snapshot's header fields first.
  void VerifyChecksum();

  int64_t Number();
  // Of items that follow. It fails if there are more of them than bytes.
  size_t Count();
  std::string_view Text() { return Take(Count()); }

  template <typename T>
  std::span<const T> Array() {
    static_assert(std::is_trivially_copyable_v<T>);
    const std::string_view bytes = TakeArray(sizeof(T));
    return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
  }

  // Fails unless `condition` holds. Returns ok().
  bool Require(bool condition) { return ok_ = ok_ && condition; }
  bool ok() const { return ok_; }
  const std::shared_ptr<const void>& owner() const { return owner_; }

 private:
  std::string_view Take(size_t size);
  std::string_view TakeArray(size_t item_size);

  const std::string_view bytes_;
  const std::shared_ptr<const void> owner_;
  size_t position_ = 0;
  bool ok_ = true;
};

// A copy of an array that was read, with spare capacity so that the next few rows cause no reallocation.
template <typename T>
std::vector<T> WithRoomToGrow(std::span<const T> items) {
  std::vector<T> copy;
  copy.reserve(items.size() + items.size() / 4);
  copy.assign(items.begin(), items.end());
  return copy;
}

}  // namespace remora::search
