#include "cli/transcripts/input.h"

#include <zstd.h>

#include <algorithm>
#include <cstring>
#include <fstream>

#include "common/hash.h"
#include "common/os/encoding.h"
#include "common/os/file.h"
#include "common/os/text_file.h"
#include "common/status.h"

namespace remora::cli::capture {
namespace {

namespace fs = std::filesystem;

constexpr size_t kPieceBytes = size_t{128} << 10U;

class PlainInput final : public Input {
 public:
  explicit PlainInput(const fs::path& path) : path_(path), stream_(path, std::ios::binary) {}

  absl::StatusOr<std::string_view> Read() override {
    piece_ = ReadAt(position_, kPieceBytes);
    if (stream_.bad() || !stream_.is_open()) return SystemError("read", path_);
    position_ += piece_.size();
    return piece_;
  }

  bool is_plain() const override { return true; }
  void Seek(uint64_t position) override { position_ = position; }

  uint64_t Fingerprint(uint64_t length) override {
    const uint64_t sample = std::min<uint64_t>(length, 16384);
    return StableHash(ReadAt(0, sample) + ReadAt(length - sample, sample));
  }

 private:
  std::string ReadAt(uint64_t position, size_t size) {
    std::string bytes(size, '\0');
    stream_.clear();
    stream_.seekg(static_cast<std::streamoff>(position));
    stream_.read(bytes.data(), static_cast<std::streamsize>(size));
    bytes.resize(static_cast<size_t>(stream_.gcount()));
    return bytes;
  }

  fs::path path_;
  std::ifstream stream_;
  uint64_t position_ = 0;
  std::string piece_;
};

class ZstdInput final : public Input {
 public:
  explicit ZstdInput(const fs::path& path) : packed_(path) {}

  absl::StatusOr<std::string_view> Read() override {
    ZSTD_outBuffer out{.dst = piece_.data(), .size = piece_.size()};
    while (out.pos == 0) {
      if (in_.pos == in_.size) {
        ASSIGN_OR_RETURN(const std::string_view packed, packed_.Read());
        in_ = {.src = packed.data(), .size = packed.size()};
      }
      const bool ended = in_.size == 0;
      if (ended && awaited_ == 0) break;
      awaited_ = ZSTD_decompressStream(context_.get(), &out, &in_);
      if (ZSTD_isError(awaited_))
        return DataLoss("the zstd data is damaged: {}", ZSTD_getErrorName(awaited_));
      if (ended && out.pos == 0 && awaited_ != 0) return DataLoss("the zstd data is cut short");
    }
    return std::string_view(piece_.data(), out.pos);
  }

 private:
  PlainInput packed_;
  std::unique_ptr<ZSTD_DCtx, size_t (*)(ZSTD_DCtx*)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
  ZSTD_inBuffer in_{};
  size_t awaited_ = 0;  // 0 between frames.
  std::string piece_ = std::string(kPieceBytes, '\0');
};

class Utf16Input final : public Input {
 public:
  explicit Utf16Input(File file) : lines_(std::move(file), size_t{256} << 20U) {}

  absl::StatusOr<std::string_view> Read() override {
    ASSIGN_OR_RETURN(std::optional<std::string> line, lines_.Next());
    line_ = line ? *std::move(line) + '\n' : "";
    return line_;
  }

 private:
  LineReader lines_;
  std::string line_;
};

}  // namespace

bool FileHolds(const fs::path& path, std::string_view bytes, int64_t length) {
  const absl::StatusOr<std::unique_ptr<Input>> input = Input::Open(path);
  std::string seam;  // The end of the piece before.
  for (std::string_view piece; input.ok() && length > 0 && !(piece = (*input)->Read().value_or("")).empty();
       length -= std::ssize(piece)) {
    seam += piece.substr(0, bytes.size());
    if (seam.find(bytes) != std::string::npos ||
        memmem(piece.data(), piece.size(), bytes.data(), bytes.size()) != nullptr) {
      return true;
    }
    seam = piece.substr(piece.size() - std::min(piece.size(), bytes.size()));
  }
  return false;
}

absl::StatusOr<std::string> ReadMagic(const fs::path& path) {
  ASSIGN_OR_RETURN(const File file, OpenRegularFile(path));
  std::string magic(4, '\0');
  ASSIGN_OR_RETURN(const size_t count, file.Read(magic.data(), magic.size()));
  return magic.substr(0, count);
}

absl::StatusOr<std::unique_ptr<Input>> Input::Open(const fs::path& path) {
  ASSIGN_OR_RETURN(const std::string magic, ReadMagic(path));
  if (magic == "\x28\xB5\x2F\xFD") return std::make_unique<ZstdInput>(path);
  if (!EncodingOf(magic).is_utf8()) {
    ASSIGN_OR_RETURN(File file, File::Open(path, File::Mode::kRead));
    return std::make_unique<Utf16Input>(std::move(file));
  }
  return std::make_unique<PlainInput>(path);
}

}  // namespace remora::cli::capture
