remora_library(remora_shim PUBLIC remora_proto remora_common nlohmann_json::nlohmann_json PRIVATE PkgConfig::grpc)
remora_client_program(remora-mcp remora_shim CLI11::CLI11)
add_subdirectory(gateway)
add_dependencies(remora-mcp remora-gateway)
