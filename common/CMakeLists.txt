remora_library(remora_common
  PUBLIC absl::status absl::statusor absl::strings absl::time absl::synchronization absl::flat_hash_map
         absl::flat_hash_set absl::function_ref absl::cleanup fmt::fmt Threads::Threads
  PRIVATE CLI11::CLI11 OpenSSL::Crypto PkgConfig::toml PkgConfig::xxhash)
set_property(SOURCE version.cc PROPERTY COMPILE_DEFINITIONS REMORA_VERSION="${PROJECT_VERSION}")
add_subdirectory(serving)
