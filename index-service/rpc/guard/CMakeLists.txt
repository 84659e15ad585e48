remora_library(remora_guard
  PUBLIC remora_access remora_core remora_serving remora_proto gRPC::grpc++
  PRIVATE spdlog::spdlog)
