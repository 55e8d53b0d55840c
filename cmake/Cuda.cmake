# Finds the CUDA toolkit, and sets CUTWATER_WITH_CUDA. If there is none that can compile cutwater,
# the build is CPU-only, and CUTWATER_NO_CUDA_REASON says why.

option(CUTWATER_CUDA "Build the CUDA back end if the toolkit is installed" ON)

# Sets `problem` if the toolkit cannot be used, and otherwise `version`.
function(examine_toolkit problem version)
  if(NOT CUTWATER_CUDA)
    set(${problem} "CUTWATER_CUDA is off" PARENT_SCOPE)
    return()
  endif()
  if(NOT CMAKE_CUDA_COMPILER)
    unset(CMAKE_CUDA_COMPILER CACHE)  # An earlier run's failure is no reason not to try again.
  endif()
  find_program(nvcc NAMES ${CMAKE_CUDA_COMPILER} $ENV{CUDACXX} nvcc
    HINTS ENV CUDA_PATH PATH_SUFFIXES bin NO_CACHE)
  if(NOT nvcc)
    set(${problem} "the CUDA toolkit's nvcc was not found" PARENT_SCOPE)
    return()
  endif()

  execute_process(COMMAND ${nvcc} --version OUTPUT_VARIABLE banner)
  string(REGEX MATCH "release ([0-9]+\\.[0-9]+)" release "${banner}")
  set(found "${CMAKE_MATCH_1}")
  set(needed 12.4)
  set(needed_by cutwater)
  if(CMAKE_CUDA_ARCHITECTURES MATCHES "[0-9][0-9][0-9]")
    set(needed 12.8)
    set(needed_by "a Blackwell GPU")
  endif()

  if(found VERSION_LESS needed)
    set(reason "${nvcc} is from CUDA ${found}, and ${needed_by} needs CUDA ${needed} or newer")
  else()
    include(CheckLanguage)
    check_language(CUDA)
    if(CMAKE_CUDA_COMPILER)
      set(${version} ${found} PARENT_SCOPE)
      return()
    endif()
    set(reason "${nvcc} cannot compile with this system's g++ and C library")
  endif()
  message(WARNING "This build will not use the GPU, because ${reason}. Install a newer CUDA "
    "toolkit, and name its nvcc in the environment variable CUDACXX.")
  set(${problem} "${reason}" PARENT_SCOPE)
endfunction()

examine_toolkit(CUTWATER_NO_CUDA_REASON toolkit_version)
if(CUTWATER_NO_CUDA_REASON)
  message(STATUS "This build of cutwater is CPU-only: ${CUTWATER_NO_CUDA_REASON}")
  set(CUTWATER_WITH_CUDA OFF)
  return()
endif()
set(CUTWATER_WITH_CUDA ON)

# Turing to Blackwell. Code for sm_80 also runs on Ampere's and Ada's other chips, and its PTX on any
# later chip that is not listed.
set(architectures 75-real 80 90-real)
if(toolkit_version VERSION_GREATER_EQUAL 12.8)
  list(APPEND architectures 100-real 120)
endif()
set(CMAKE_CUDA_ARCHITECTURES ${architectures} CACHE STRING "GPU architectures to compile for")

enable_language(CUDA)
# Debian 12's CMake fails on a toolkit that has no libnvToolsExt, such as CUDA 13, but only in a
# project that asks for CMake 3.25.
set(asked_for ${CMAKE_MINIMUM_REQUIRED_VERSION})
set(CMAKE_MINIMUM_REQUIRED_VERSION 3.24)
find_package(CUDAToolkit REQUIRED)
set(CMAKE_MINIMUM_REQUIRED_VERSION ${asked_for})
# The static runtime loads the driver on first use, so the binary also starts without one.
set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
# Debian 12's CMake does not know that nvcc has C++20.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA_STANDARD 20)
add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr;-Xcompiler=-Wall>")
