remora_library(remora_settings PUBLIC remora_os PRIVATE CLI11::CLI11 OpenSSL::Crypto PkgConfig::toml)
