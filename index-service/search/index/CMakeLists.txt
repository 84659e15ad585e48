remora_library(remora_search_index
  PUBLIC remora_text absl::inlined_vector absl::int128
  PRIVATE PkgConfig::highway PkgConfig::xxhash
  APART kernels.cc)
