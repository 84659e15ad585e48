remora_library(remora_cli_sources PUBLIC remora_cli_editors PRIVATE PkgConfig::cmark re2::re2)
