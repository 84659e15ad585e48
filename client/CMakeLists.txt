remora_library(remora_client PUBLIC remora_proto PRIVATE gRPC::grpc++)
add_subdirectory(json)
add_subdirectory(tools)
