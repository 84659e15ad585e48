remora_library(remora_rpc
  PUBLIC remora_memory remora_common
  PRIVATE remora_access remora_serving remora_briefing remora_capture remora_consolidation
          remora_cpersona remora_health remora_reconstruct remora_stubs remora_proto ${GRPC_REFLECTION_LIBRARY}
          nlohmann_json::nlohmann_json spdlog::spdlog)
