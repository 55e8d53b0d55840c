#pragma once

#include <filesystem>

#include "tests/support/subprocess.hpp"

namespace cutwater::test {

/// Writes a self-signed certificate for an IP address, with its key in the same file.
inline std::filesystem::path make_certificate(const std::filesystem::path& file,
                                              const std::string& address = "127.0.0.1") {
  output_of({"openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
             "-nodes", "-subj", "/CN=" + address, "-addext", "subjectAltName=IP:" + address,
             "-keyout", file, "-out", file});
  return file;
}

}  // namespace cutwater::test
