remora_library(remora_secrets PUBLIC remora_text PRIVATE PkgConfig::re2)
