add_subdirectory(guard)
add_subdirectory(services)

remora_library(remora_rpc PUBLIC remora_rpc_services PRIVATE ${GRPC_REFLECTION_LIBRARY} spdlog::spdlog)
