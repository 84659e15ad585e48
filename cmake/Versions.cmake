# Refuses, by name and all at once, the compiler and the libraries whose versions cannot build Remora. Each
# minimum is the oldest that it is built with, Debian 12's. find_package's own check will not do: Abseil's accepts
# one exact version, and oneDNN's one major version.

set(_remora_unfit "")

# _remora_require(NAME FOUND OLDEST [FIRST_TOO_NEW])
macro(_remora_require name found oldest)
  if("${found}" VERSION_LESS ${oldest})
    string(APPEND _remora_unfit "\n  ${name} ${found} is too old: use ${oldest} or later")
  elseif(${ARGC} GREATER 3 AND "${found}" VERSION_GREATER_EQUAL "${ARGV3}")
    string(APPEND _remora_unfit "\n  ${name} ${found} is too new: use a version before ${ARGV3}")
  endif()
endmacro()

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  _remora_require(GCC "${CMAKE_CXX_COMPILER_VERSION}" 12)
elseif(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  _remora_require(Clang "${CMAKE_CXX_COMPILER_VERSION}" 16)
endif()
_remora_require(Abseil "${absl_VERSION}" 20220623)
_remora_require(cjose "${cjose_VERSION}" 0.6)
_remora_require(CLI11 "${CLI11_VERSION}" 2.1)
_remora_require(fmt "${fmt_VERSION}" 9)
_remora_require(gRPC "${gRPC_VERSION}" 1.51)
_remora_require(Highway "${highway_VERSION}" 1.0)
_remora_require(ICU "${ICU_VERSION}" 72)
_remora_require(libcurl "${CURL_VERSION_STRING}" 7.87)
_remora_require(libmicrohttpd "${microhttpd_VERSION}" 0.9.75)
_remora_require(nlohmann/json "${nlohmann_json_VERSION}" 3.11)
_remora_require(oneDNN "${dnnl_VERSION}" 2.6 4)
_remora_require(OpenSSL "${OPENSSL_VERSION}" 3)
_remora_require(Protobuf "${Protobuf_VERSION}" 3.21)
_remora_require(spdlog "${spdlog_VERSION}" 1.10)
_remora_require(SQLite "${SQLite3_VERSION}" 3.37)
_remora_require(toml++ "${toml_VERSION}" 3.3)
_remora_require(xxHash "${xxhash_VERSION}" 0.8)

if(NOT SPDLOG_FMT_EXTERNAL AND NOT SPDLOG_FMT_EXTERNAL_HO)  # Its package file sets these.
  string(APPEND _remora_unfit "\n  spdlog ${spdlog_VERSION} has a copy of fmt, which clashes with fmt ${fmt_VERSION}: "
                              "use one that was built with SPDLOG_FMT_EXTERNAL")
endif()

if(_remora_unfit)
  message(FATAL_ERROR "Remora cannot be built with these:${_remora_unfit}")
endif()
