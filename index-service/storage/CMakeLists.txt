remora_library(remora_storage PUBLIC remora_common)
add_subdirectory(tables)
add_subdirectory(sqlite)
add_subdirectory(postgres)
