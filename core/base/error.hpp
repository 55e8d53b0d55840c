#pragma once

#include <stdexcept>

namespace cutwater {

/// Something failed while running. The message is for the user and names the cause.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The arguments or the config are wrong; the program exits with status 2.
class UsageError : public Error {
 public:
  using Error::Error;
};

/// The GPU's context is broken, and only a new process can use the card again.
class DeviceLost : public Error {
 public:
  using Error::Error;
};

}  // namespace cutwater
