remora_library(remora_search
  PUBLIC remora_common remora_text absl::inlined_vector absl::int128
  PRIVATE PkgConfig::highway PkgConfig::xxhash)
