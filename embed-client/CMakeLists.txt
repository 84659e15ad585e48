add_subdirectory(tokenizer)
add_subdirectory(encoder)

remora_library(remora_embed
  PUBLIC remora_encoder
  PRIVATE CURL::libcurl nlohmann_json::nlohmann_json OpenSSL::Crypto)
