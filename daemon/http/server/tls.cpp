#include "daemon/http/server/tls.hpp"

#include <fmt/core.h>
#include <openssl/err.h>
#include <openssl/ssl.h>

#include "core/base/error.hpp"
#include "core/base/owned.hpp"

namespace cutwater::daemon {
namespace {

Owned<BIO, BIO_free> reader_of(const std::string& text) {
  return Owned<BIO, BIO_free>(BIO_new_mem_buf(text.data(), static_cast<int>(text.size())));
}

/// Without this, OpenSSL would ask for a passphrase on the terminal.
int no_passphrase(char*, int, int, void*) { return -1; }

[[noreturn]] void fail(std::string_view problem) {
  ERR_clear_error();
  throw Error(std::string(problem));
}

void check(long result, std::string_view problem) {
  if (result == 1) return;
  const char* reason = ERR_reason_error_string(ERR_peek_last_error());
  fail(fmt::format("{}: {}", problem, reason != nullptr ? reason : "refused by OpenSSL"));
}

void use_chain(SSL_CTX* context, const std::string& pem) {
  const auto reader = reader_of(pem);
  const auto next = [&] {
    return Owned<X509, X509_free>(PEM_read_bio_X509(reader.get(), nullptr, no_passphrase, nullptr));
  };
  const auto own = next();
  if (!own) fail("cert_file holds no certificate in PEM form (BEGIN CERTIFICATE)");
  check(SSL_CTX_use_certificate(context, own.get()), "cannot use the certificate in cert_file");
  while (const auto issuer = next()) {
    check(SSL_CTX_add1_chain_cert(context, issuer.get()), "cannot use the chain in cert_file");
  }
  if (ERR_GET_REASON(ERR_peek_last_error()) != PEM_R_NO_START_LINE) {
    fail("a certificate after the first in cert_file is damaged");
  }
  ERR_clear_error();
}

void use_key(SSL_CTX* context, const std::string& pem) {
  const Owned<EVP_PKEY, EVP_PKEY_free> key(
      PEM_read_bio_PrivateKey(reader_of(pem).get(), nullptr, no_passphrase, nullptr));
  if (!key && pem.find("ENCRYPTED") != std::string::npos) {
    fail("key_file has a passphrase; `openssl pkey` writes a copy without one");
  }
  if (!key) fail("key_file holds no private key in PEM form (BEGIN PRIVATE KEY)");
  if (X509_check_private_key(SSL_CTX_get0_certificate(context), key.get()) != 1) {
    fail("key_file is not the key of the first certificate in cert_file");
  }
  check(SSL_CTX_use_PrivateKey(context, key.get()), "cannot use the key in key_file");
}

}  // namespace

TlsContext::TlsContext(const Certificate& certificate)
    : context_(SSL_CTX_new(TLS_server_method()), SSL_CTX_free) {
  if (!context_) throw std::bad_alloc();
  SSL_CTX_set_min_proto_version(get(), TLS1_2_VERSION);
  use_chain(get(), certificate.chain);
  use_key(get(), certificate.key);
}

}  // namespace cutwater::daemon
