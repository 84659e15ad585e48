#include "tests/support/temp_folder.h"

#include <cstdlib>
#include <fstream>
#include <string>

namespace remora::testing {

TempFolder::TempFolder() {
  std::string pattern = std::filesystem::temp_directory_path() / "remora-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) std::abort();
  path_ = pattern;
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path TempFolder::Write(const std::filesystem::path& name, std::string_view content) const {
  std::filesystem::path file = path_ / name;
  std::filesystem::create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << content;
  return file;
}

}  // namespace remora::testing
