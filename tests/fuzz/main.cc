// libFuzzer's entry points: fuzzer --target=NAME [its own flags and inputs].
#include <fmt/format.h>

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "tests/fuzz/target.h"

namespace {

const remora::fuzz::Target* chosen = nullptr;

// A folder of them, which libFuzzer reads beside the corpus that it was given.
std::string SaveSeeds() {
  int count = 0;
  for (const std::string& seed : chosen->Seeds()) remora::fuzz::Save(fmt::format("seeds/{}", ++count), seed);
  return remora::fuzz::Scratch() / "seeds";
}

}  // namespace

// NOLINTBEGIN(misc-use-internal-linkage, readability-non-const-parameter): libFuzzer declares these.
extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
  static std::vector<char*> extended(*arguments, *arguments + *count);
  for (const remora::fuzz::Target& target : remora::fuzz::AllTargets()) {
    if (*count > 1 && extended[1] == fmt::format("--target={}", target.name)) chosen = &target;
  }
  if (chosen == nullptr) {
    for (const remora::fuzz::Target& target : remora::fuzz::AllTargets()) fmt::print("{}\n", target.name);
    std::exit(*count > 1 ? EXIT_FAILURE : EXIT_SUCCESS);  // NOLINT(concurrency-mt-unsafe)
  }
  if (!std::filesystem::is_directory(extended.back())) return 0;
  static std::string seeds = SaveSeeds();
  extended.push_back(seeds.data());
  *arguments = extended.data();
  ++*count;
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  chosen->run({reinterpret_cast<const char*>(data), size});
  return 0;
}
// NOLINTEND(misc-use-internal-linkage, readability-non-const-parameter)
