// What `./dev lint` precompiles for the tests.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "cmake/lint/library.hpp"
