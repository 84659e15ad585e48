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
add_subdirectory(access)
add_subdirectory(rpc)

remora_library(remora_service
  PUBLIC remora_memory
  PRIVATE remora_rpc remora_consolidation remora_cpersona remora_serving
          PkgConfig::prometheus spdlog::spdlog)
remora_program(remora-index remora_service CLI11::CLI11)
