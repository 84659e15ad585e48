remora_library(remora_os PUBLIC remora_base PRIVATE PkgConfig::toml ${CMAKE_DL_LIBS})
