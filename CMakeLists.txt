cmake_minimum_required(VERSION 3.25)
project(hashwarp VERSION 0.1.0 DESCRIPTION "CUDA-native SHA-256d mining daemon" LANGUAGES C CXX)

option(HASHWARP_CUDA "Build the GPU worker when a CUDA toolkit is found" ON)
option(HASHWARP_TESTS "Build the tests" OFF)
option(HASHWARP_FUZZ "Build the fuzzers for libFuzzer (needs clang)" OFF)
option(HASHWARP_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
include(CheckPIESupported)
check_pie_supported()

add_compile_definitions(_GNU_SOURCE)
add_compile_options(
  -Wall -Wextra -Wshadow -Wconversion -Wformat=2 -Wundef -Wvla -Wwrite-strings
  "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>"
  $<$<BOOL:${HASHWARP_WERROR}>:-Werror>)
include_directories(${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(libraries REQUIRED IMPORTED_TARGET
  libuv jansson libsodium tomlplusplus libcurl openssl libmicrohttpd libsecp256k1 libsystemd
  ncursesw sqlite3)
# ncurses asks for an _XOPEN_SOURCE that _GNU_SOURCE already exceeds.
list(FILTER libraries_CFLAGS_OTHER EXCLUDE REGEX "_XOPEN_SOURCE|_DEFAULT_SOURCE")
set_property(TARGET PkgConfig::libraries PROPERTY INTERFACE_COMPILE_OPTIONS ${libraries_CFLAGS_OTHER})

add_library(hashwarp_dependencies INTERFACE)
target_link_libraries(hashwarp_dependencies INTERFACE
  PkgConfig::libraries Threads::Threads m ${CMAKE_DL_LIBS})

# Only nvcc and cuda.h are needed. CMake 3.25's FindCUDAToolkit fails on a toolkit without
# nvToolsExt, such as CUDA 13.
if(HASHWARP_CUDA)
  find_program(HASHWARP_NVCC nvcc HINTS ${CUDAToolkit_ROOT} ENV CUDAToolkit_ROOT ENV CUDA_PATH
    PATHS /usr/local/cuda /opt/cuda PATH_SUFFIXES bin)
endif()
if(HASHWARP_CUDA AND HASHWARP_NVCC)
  execute_process(COMMAND ${HASHWARP_NVCC} --version OUTPUT_VARIABLE banner)
  string(REGEX MATCH "release ([0-9]+\\.[0-9]+)" banner "${banner}")
  set(nvcc_release ${CMAKE_MATCH_1})
  file(REAL_PATH ${HASHWARP_NVCC} nvcc)
  cmake_path(GET nvcc PARENT_PATH HASHWARP_CUDA_BIN)
  find_path(HASHWARP_CUDA_INCLUDE cuda.h HINTS ${HASHWARP_CUDA_BIN}/..
    PATH_SUFFIXES include targets/${CMAKE_SYSTEM_PROCESSOR}-linux/include
      targets/sbsa-linux/include) # NVIDIA's name for ARM servers
endif()
if(nvcc_release VERSION_GREATER_EQUAL 12 AND HASHWARP_CUDA_INCLUDE)
  set(HASHWARP_TOOLKIT ${nvcc_release})
  message(STATUS "GPU worker: CUDA ${HASHWARP_TOOLKIT}")
elseif(HASHWARP_CUDA)
  message(NOTICE
    "No nvcc of CUDA 12 or later was found, so this build is CPU-only. To mine on GPUs, put "
    "nvcc on PATH or set CUDAToolkit_ROOT and build again, or run: ./dev build --fetch-cuda")
endif()
configure_file(common/release.h.in common/release.h)

# The database's schema goes into the binary as a C string.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS daemon/base/database/schema.sql)
file(READ daemon/base/database/schema.sql schema)
string(REPLACE "\n" "\\n" schema "${schema}")
configure_file(daemon/base/database/schema.h.in daemon/base/database/schema.h @ONLY ESCAPE_QUOTES)

add_subdirectory(daemon/report/web)
target_link_libraries(hashwarp_dependencies INTERFACE hashwarp_page)

file(GLOB_RECURSE HASHWARP_SOURCES CONFIGURE_DEPENDS common/*.c config/*.c config/*.cpp daemon/*.c)
list(FILTER HASHWARP_SOURCES EXCLUDE REGEX "/daemon/main\\.c$")
file(GLOB_RECURSE cuda_sources CONFIGURE_DEPENDS cuda/*.c)
if(HASHWARP_TOOLKIT)
  list(FILTER cuda_sources EXCLUDE REGEX "/absent\\.c$")
  target_include_directories(hashwarp_dependencies SYSTEM INTERFACE ${HASHWARP_CUDA_INCLUDE})
  add_subdirectory(cuda/kernel)
  add_subdirectory(cuda/native)
  set(HASHWARP_KERNEL hashwarp_kernel)
else()
  list(FILTER cuda_sources INCLUDE REGEX "/absent\\.c$")
endif()
list(APPEND HASHWARP_SOURCES ${cuda_sources})

add_library(hashwarp_core STATIC ${HASHWARP_SOURCES})
target_link_libraries(hashwarp_core PUBLIC hashwarp_dependencies PRIVATE ${HASHWARP_KERNEL})
target_compile_options(hashwarp_core PUBLIC -fstack-protector-strong
  "$<$<NOT:$<CONFIG:Debug>>:-U_FORTIFY_SOURCE;-D_FORTIFY_SOURCE=2>")
target_link_options(hashwarp_core PUBLIC LINKER:-z,relro,-z,now,--as-needed)

add_executable(hashwarp daemon/main.c)
target_link_libraries(hashwarp PRIVATE hashwarp_core)

add_subdirectory(systemd)
if(HASHWARP_TESTS OR HASHWARP_FUZZ)
  enable_testing()
  add_subdirectory(test)
endif()
