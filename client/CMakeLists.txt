remora_library(remora_client PUBLIC remora_proto PRIVATE PkgConfig::grpc)
add_subdirectory(json)
add_subdirectory(tools)
