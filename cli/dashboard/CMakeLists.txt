remora_library(remora_cli_dashboard PUBLIC remora_cli_base PRIVATE PkgConfig::re2)
add_subdirectory(server)
