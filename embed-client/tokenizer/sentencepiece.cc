#include "embed-client/tokenizer/sentencepiece.h"

#include <dlfcn.h>
#include <sentencepiece_processor.h>

#include <array>
#include <cstddef>
#include <new>

#include "common/os/platform.h"

namespace remora::embed {
namespace {

using sentencepiece::SentencePieceProcessor;
using sentencepiece::util::Status;

// The only symbols needed: every other method that we call is virtual.
struct Library {
  void (*construct_processor)(void*) = nullptr;
  void (*destroy_status)(Status*) = nullptr;
};

// The library is never closed.
std::optional<Library> OpenLibrary(const std::string& file_name) {
  void* handle = platform::OpenIsolatedLibrary(file_name);
  if (handle == nullptr) return std::nullopt;
  void* construct = dlsym(handle, "_ZN13sentencepiece22SentencePieceProcessorC1Ev");
  void* destroy = dlsym(handle, "_ZN13sentencepiece4util6StatusD1Ev");
  if (construct == nullptr || destroy == nullptr) return std::nullopt;
  return Library{.construct_processor = reinterpret_cast<void (*)(void*)>(construct),
                 .destroy_status = reinterpret_cast<void (*)(Status*)>(destroy)};
}

}  // namespace

std::optional<SentencePiece> SentencePiece::Load(std::string_view model, std::string& cause) {
  const std::string file_name = platform::LibraryFileName("sentencepiece", 0);
  const std::optional<Library> library = OpenLibrary(file_name);
  if (!library) {
    cause = file_name + " is missing or unusable; install SentencePiece (libsentencepiece0 on Debian)";
    return std::nullopt;
  }
  void* memory = ::operator new(sizeof(SentencePieceProcessor));
  library->construct_processor(memory);
  std::shared_ptr<SentencePieceProcessor> processor(static_cast<SentencePieceProcessor*>(memory));

  alignas(Status) std::array<std::byte, sizeof(Status)> storage{};
  auto* status = new (storage.data()) Status(processor->LoadFromSerializedProto(model));
  const bool loaded = status->ok();
  library->destroy_status(status);
  if (!loaded) {
    cause = "it is damaged, or not a SentencePiece model";
    return std::nullopt;
  }
  return SentencePiece(std::move(processor));
}

std::vector<int> SentencePiece::Encode(std::string_view text) const { return processor_->EncodeAsIds(text); }

int SentencePiece::size() const { return processor_->GetPieceSize(); }

int SentencePiece::unknown_id() const { return processor_->unk_id(); }

int SentencePiece::IdOf(std::string_view piece) const { return processor_->PieceToId(piece); }

}  // namespace remora::embed
