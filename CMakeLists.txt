# The users' build: the libraries, the CLI, the LiteRT delegate and, under pip, the Python package.
# Tests and benchmarks are Bazel's. docs/installing.md lists the options.
cmake_minimum_required(VERSION 3.18...3.31)

file(STRINGS include/kernsmith/version.h version REGEX "define KERNSMITH_VERSION ")
string(REGEX MATCH "[0-9.]+" version "${version}")
project(kernsmith VERSION ${version} LANGUAGES C CXX ASM)

string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" is_top_level)
option(KERNSMITH_CLI "Build the command-line program" ${is_top_level})
option(KERNSMITH_DELEGATE "Build the LiteRT delegate" ${is_top_level})
option(KERNSMITH_INSTALL "Add the rules for cmake --install" ${is_top_level})
set(KERNSMITH_WITHOUT_ISAS "" CACHE STRING "ISAs to leave out, such as avxvnni;xop")

if(is_top_level AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

include(packaging/dependencies.cmake)
include(packaging/sources.cmake)

# The library.
find_package(Threads REQUIRED)
kernsmith_need_flatbuffers()
kernsmith_need_json()
kernsmith_compile_schemas(schemas)

add_library(kernsmith_options INTERFACE)
target_compile_options(kernsmith_options INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:${COPTS}>"
  "$<$<CXX_COMPILER_ID:GNU>:${GCC_COPTS}>" -ffunction-sections -fdata-sections)
target_include_directories(kernsmith_options INTERFACE . include ${generated})
target_link_libraries(kernsmith_options INTERFACE ${KERNSMITH_HEADER_LIBRARIES})

file(GLOB_RECURSE sources RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS src/*.cc)
list(FILTER sources EXCLUDE REGEX "^src/(cli|tflite/delegate|generated/[^/]+)/|/catalog.cc$")
add_library(kernsmith_objects OBJECT ${schemas})
target_link_libraries(kernsmith_objects PRIVATE kernsmith_options)
kernsmith_add_sources(kernsmith_objects ${sources})
kernsmith_add_kernels(kernsmith_objects shipped)

if(APPLE)
  set(drop_unused LINKER:-dead_strip)
  set(own_folder @loader_path)
else()
  set(drop_unused LINKER:--gc-sections)
  set(own_folder $ORIGIN)
endif()

function(kernsmith_export_only target map)
  if(NOT APPLE) # There, hidden visibility has to do.
    target_link_options(${target} PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/${map})
  endif()
endfunction()

foreach(kind SHARED STATIC)
  string(TOLOWER kernsmith_${kind} target)
  add_library(${target} ${kind} $<TARGET_OBJECTS:kernsmith_objects>)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME kernsmith LINKER_LANGUAGE CXX)
  target_include_directories(${target} INTERFACE include)
  target_compile_features(${target} INTERFACE cxx_std_20)
  target_link_libraries(${target} PRIVATE Threads::Threads)
endforeach()
add_library(kernsmith::kernsmith ALIAS kernsmith_shared)
add_library(kernsmith::static ALIAS kernsmith_static)
set_target_properties(kernsmith_shared PROPERTIES SOVERSION ${PROJECT_VERSION_MAJOR})
kernsmith_export_only(kernsmith_shared src/api/exports.map)
target_link_options(kernsmith_shared PRIVATE ${drop_unused})
target_link_options(kernsmith_static INTERFACE ${drop_unused})

if(KERNSMITH_DELEGATE)
  file(GLOB sources RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS src/tflite/delegate/*.cc)
  add_library(kernsmith_litert MODULE)
  kernsmith_add_sources(kernsmith_litert ${sources})
  # The static library supplies the few helpers that the shared one does not export.
  target_link_libraries(kernsmith_litert PRIVATE kernsmith_options kernsmith_shared kernsmith_static)
  kernsmith_export_only(kernsmith_litert src/tflite/delegate/exports.map)
  set_target_properties(kernsmith_litert PROPERTIES INSTALL_RPATH ${own_folder})
endif()

if(KERNSMITH_CLI)
  kernsmith_need_cli_libraries()
  file(GLOB sources RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS src/cli/*.cc)
  list(FILTER sources EXCLUDE REGEX "_unsupported")
  add_executable(kernsmith_cli src/cli/stb.c)
  set_source_files_properties(src/cli/stb.c PROPERTIES COMPILE_OPTIONS "${STB_COPTS};-w")
  kernsmith_add_sources(kernsmith_cli ${sources} src/generated/catalog.cc)
  kernsmith_add_kernels(kernsmith_cli experimental)
  target_link_libraries(kernsmith_cli PRIVATE
    kernsmith_options kernsmith_static ${KERNSMITH_CLI_LIBRARIES})
  set_target_properties(kernsmith_cli PROPERTIES OUTPUT_NAME kernsmith)
endif()

if(SKBUILD)
  include(packaging/wheel.cmake)
elseif(KERNSMITH_INSTALL)
  include(packaging/install.cmake)
endif()
