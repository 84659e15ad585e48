remora_library(remora_encoder
  PUBLIC remora_tokenizer
  PRIVATE DNNL::dnnl nlohmann_json::nlohmann_json OpenMP::OpenMP_CXX PkgConfig::highway
  APART attention.cc kernels.cc)
