// The examples' vectors, kept between runs because making them takes most of the time.
#pragma once

#include <absl/status/statusor.h>

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace remora::training {

// One for each text, from the catalogue's `model`, which must be in `models`. It fetches nothing.
absl::StatusOr<std::vector<std::vector<float>>> VectorsOf(std::span<const std::string> texts,
                                                          std::string_view model,
                                                          const std::filesystem::path& models,
                                                          const std::filesystem::path& cache);

}  // namespace remora::training
