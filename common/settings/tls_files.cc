#include "common/settings/tls_files.h"

#include <openssl/pem.h>

#include <memory>

#include "common/os/text_file.h"
#include "common/status.h"

namespace remora {
namespace {

bool Match(const KeyPair& pair) {
  const auto open = [](const std::string& text) {
    return std::unique_ptr<BIO, decltype(&BIO_free)>(
        BIO_new_mem_buf(text.data(), static_cast<int>(text.size())), BIO_free);
  };
  const auto no_passphrase = [](char* /*buffer*/, int /*size*/, int /*writing*/, void* /*context*/) {
    return -1;
  };
  const std::unique_ptr<X509, decltype(&X509_free)> certificate(
      PEM_read_bio_X509(open(pair.certificates).get(), nullptr, no_passphrase, nullptr), X509_free);
  const std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> key(
      PEM_read_bio_PrivateKey(open(pair.key).get(), nullptr, no_passphrase, nullptr), EVP_PKEY_free);
  return certificate != nullptr && key != nullptr &&
         X509_check_private_key(certificate.get(), key.get()) == 1;
}

absl::StatusOr<std::optional<KeyPair>> ReadKeyPair(std::string_view prefix,
                                                   const std::filesystem::path& certificates,
                                                   const std::filesystem::path& key) {
  if (certificates.empty() != key.empty())
    return InvalidArgument("{0}_CERT_FILE and {0}_KEY_FILE go together", prefix);
  if (key.empty()) return std::nullopt;
  KeyPair pair;
  ASSIGN_OR_RETURN(pair.certificates, ReadPem(fmt::format("{}_CERT_FILE", prefix), certificates));
  ASSIGN_OR_RETURN(pair.key, ReadPem(fmt::format("{}_KEY_FILE", prefix), key));
  if (!Match(pair))
    return InvalidArgument("{0}_KEY_FILE is not the key of {0}_CERT_FILE, or has a passphrase", prefix);
  return pair;
}

}  // namespace

absl::StatusOr<std::string> ReadPem(std::string_view setting, const std::filesystem::path& path) {
  if (path.empty()) return "";
  absl::StatusOr<std::string> text = ReadTextFile(path);
  if (!text.ok()) return FailedPrecondition("{}: {}", setting, Message(text.status()));
  if (text->find("-----BEGIN ") == std::string::npos)
    return InvalidArgument("{}: {} is not in PEM", setting, path.string());
  return text;
}

absl::StatusOr<std::optional<KeyPair>> ServerKeyPair(const Settings& settings) {
  return ReadKeyPair("TLS", settings.tls_cert_file, settings.tls_key_file);
}

absl::StatusOr<std::optional<KeyPair>> ClientKeyPair(const Settings& settings) {
  return ReadKeyPair("CLIENT", settings.client_cert_file, settings.client_key_file);
}

}  // namespace remora
