add_subdirectory(index)
add_subdirectory(channels)
add_subdirectory(rank)

remora_library(remora_search PUBLIC remora_rank)
