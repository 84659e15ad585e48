// The files of cli/dashboard/page/, which the build embeds.
#pragma once

#include <span>
#include <string_view>

namespace remora::cli::dashboard {

struct PageFile {
  std::string_view path;  // "/views/graph.js".
  std::string_view content;
};

std::span<const PageFile> PageFiles();

}  // namespace remora::cli::dashboard
