# Languages, warnings and GPU architectures.

option(CUTWATER_CUDA "Build the CUDA back end if the toolkit is installed" ON)
option(CUTWATER_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_COMPILE_WARNING_AS_ERROR ${CUTWATER_WERROR})

# Designated initializers leave the other members at their defaults on purpose.
add_compile_options(
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wshadow;-Wno-missing-field-initializers>")

set(CUTWATER_WITH_CUDA OFF)
if(CUTWATER_CUDA)
  include(CheckLanguage)
  check_language(CUDA)
  if(CMAKE_CUDA_COMPILER)
    set(CUTWATER_WITH_CUDA ON)
  endif()
endif()

if(CUTWATER_WITH_CUDA)
  # Turing to Blackwell. Code for sm_80 also runs on Ampere's and Ada's other chips, and its PTX
  # on any chip in between that is not listed.
  set(CMAKE_CUDA_ARCHITECTURES 75-real 80 90-real 100-real 120
      CACHE STRING "GPU architectures to compile for")
  enable_language(CUDA)
  find_package(CUDAToolkit REQUIRED)
  # The static runtime loads the driver on first use, so the binary also starts without one.
  set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
  # Debian 12's CMake does not know that nvcc has C++20.
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA_STANDARD 20)
  add_compile_options(
    "$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr;-Xcompiler=-Wall>")
else()
  message(STATUS "No CUDA toolkit in use: this build of cutwater is CPU-only")
endif()
