remora_library(remora_embed
  PUBLIC remora_common
  PRIVATE CURL::libcurl DNNL::dnnl ICU::uc ICU::data nlohmann_json::nlohmann_json OpenMP::OpenMP_CXX
          OpenSSL::Crypto)
