add_subdirectory(text)
add_subdirectory(search)
add_subdirectory(storage)
add_subdirectory(tasks)
add_subdirectory(memory)
add_subdirectory(reconstruct)
add_subdirectory(capture)
add_subdirectory(briefing)
add_subdirectory(consolidation)
add_subdirectory(health)
add_subdirectory(cpersona)
add_subdirectory(rpc)

remora_library(remora_service
  PUBLIC remora_common
  PRIVATE remora_rpc remora_consolidation remora_cpersona remora_memory spdlog::spdlog)
remora_program(remora-index remora_service CLI11::CLI11)
