remora_library(remora_shim PUBLIC remora_client_tools)
remora_client_program(remora-mcp remora_shim)
add_subdirectory(gateway)
add_dependencies(remora-mcp remora-gateway)
