
remora_test(embed_test remora_embed PkgConfig::httplib nlohmann_json::nlohmann_json OpenSSL::Crypto)
set_property(SOURCE real_model_test.cc
  PROPERTY COMPILE_DEFINITIONS REMORA_EMBED_REFERENCE="${CMAKE_CURRENT_SOURCE_DIR}/reference.jsonl")
