add_subdirectory(project)
remora_library(remora_client PUBLIC remora_client_project PRIVATE gRPC::grpc++)
add_subdirectory(json)
add_subdirectory(tools)
