# Each dependency is taken from the system, or else fetched at the version that is tested.
# KERNSMITH_NOTICES lists the licences of those that were needed, as NAME=FILE.
include(FetchContent)

option(KERNSMITH_FETCH "Fetch the dependencies even if the system has them" OFF)
set(KERNSMITH_HEADER_LIBRARIES "")
set(KERNSMITH_NOTICES "")

# Sets `source` to its folder. Its own build is not used.
macro(kernsmith_fetch name repository revision licence)
  message(STATUS "kernsmith fetches ${name} ${revision}")
  FetchContent_Declare(kernsmith_${name} SOURCE_SUBDIR none
    GIT_REPOSITORY https://github.com/${repository}.git GIT_TAG ${revision})
  FetchContent_MakeAvailable(kernsmith_${name})
  set(source ${kernsmith_${name}_SOURCE_DIR})
  list(APPEND KERNSMITH_NOTICES ${name}=${source}/${licence})
endmacro()

# Declares the target kernsmith_NAME, and sets `found` to whether the system has the header, and the
# library if one is named. The licence is looked for where distributions put those of PACKAGES.
macro(kernsmith_find name)
  cmake_parse_arguments(wanted "" "HEADER;LIBRARY;PROGRAM" PACKAGES ${ARGN})
  add_library(kernsmith_${name} INTERFACE)
  find_path(KERNSMITH_${name}_INCLUDE ${wanted_HEADER})
  set(found ${KERNSMITH_${name}_INCLUDE})
  if(found AND wanted_LIBRARY)
    find_library(KERNSMITH_${name}_LIBRARY ${wanted_LIBRARY})
    set(found ${KERNSMITH_${name}_LIBRARY})
  elseif(found AND wanted_PROGRAM)
    find_program(KERNSMITH_${name}_PROGRAM ${wanted_PROGRAM} HINTS ${found}/../bin)
    set(found ${KERNSMITH_${name}_PROGRAM})
  endif()
  if(found AND NOT KERNSMITH_FETCH)
    target_include_directories(kernsmith_${name} SYSTEM INTERFACE ${KERNSMITH_${name}_INCLUDE})
    target_link_libraries(kernsmith_${name} INTERFACE ${KERNSMITH_${name}_LIBRARY})
    foreach(package ${wanted_PACKAGES} ${name})
      set(share ${KERNSMITH_${name}_INCLUDE}/../share)
      file(GLOB licences ${share}/doc/${package}/copyright ${share}/licenses/${package}/*)
      list(TRANSFORM licences PREPEND ${name}=)
      list(APPEND KERNSMITH_NOTICES ${licences})
    endforeach()
  else()
    set(found OFF)
  endif()
endmacro()

macro(kernsmith_need_flatbuffers)
  kernsmith_find(flatbuffers HEADER flatbuffers/flatbuffers.h PROGRAM flatc
    PACKAGES libflatbuffers-dev)
  set(KERNSMITH_FLATC ${KERNSMITH_flatbuffers_PROGRAM})
  if(NOT found)
    kernsmith_fetch(flatbuffers google/flatbuffers v2.0.8 LICENSE.txt)
    target_include_directories(kernsmith_flatbuffers SYSTEM INTERFACE ${source}/include)
    # A project of its own, so that flatc is built for this machine whatever the target.
    include(ExternalProject)
    ExternalProject_Add(kernsmith_flatc_build SOURCE_DIR ${source} BINARY_DIR flatc
      CMAKE_ARGS -DCMAKE_POLICY_VERSION_MINIMUM=3.5 -DFLATBUFFERS_BUILD_TESTS=OFF
        -DFLATBUFFERS_STRICT_MODE=OFF -DFLATBUFFERS_CXX_FLAGS=-w -DCMAKE_CXX_FLAGS=-w
      BUILD_COMMAND ${CMAKE_COMMAND} --build . --target flatc
      BUILD_BYPRODUCTS ${PROJECT_BINARY_DIR}/flatc/flatc INSTALL_COMMAND "")
    set(KERNSMITH_FLATC kernsmith_flatc)
    add_executable(kernsmith_flatc IMPORTED)
    set_property(TARGET kernsmith_flatc PROPERTY IMPORTED_LOCATION ${PROJECT_BINARY_DIR}/flatc/flatc)
    add_dependencies(kernsmith_flatc kernsmith_flatc_build)
  endif()
  list(APPEND KERNSMITH_HEADER_LIBRARIES kernsmith_flatbuffers)
endmacro()

macro(kernsmith_need_json)
  kernsmith_find(json HEADER nlohmann/json.hpp PACKAGES nlohmann-json3-dev nlohmann-json json-devel)
  if(NOT found)
    kernsmith_fetch(json nlohmann/json v3.11.2 LICENSE.MIT)
    target_include_directories(kernsmith_json SYSTEM INTERFACE ${source}/include)
  endif()
  list(APPEND KERNSMITH_HEADER_LIBRARIES kernsmith_json)
endmacro()

# Builds fetched C sources into kernsmith_NAME.
function(kernsmith_build_fetched name)
  cmake_parse_arguments(PARSE_ARGV 1 "" "" "" "SOURCES;INCLUDES")
  file(GLOB sources ${_SOURCES})
  add_library(kernsmith_${name}_built STATIC ${sources})
  target_include_directories(kernsmith_${name}_built SYSTEM PUBLIC ${_INCLUDES})
  target_compile_options(kernsmith_${name}_built PRIVATE -w)
  target_link_libraries(kernsmith_${name} INTERFACE kernsmith_${name}_built)
endfunction()

macro(kernsmith_need_cli_libraries)
  kernsmith_find(args HEADER args.hxx PACKAGES libargs-dev)
  if(NOT found)
    kernsmith_fetch(args Taywee/args 6.4.1 LICENSE)
    target_include_directories(kernsmith_args SYSTEM INTERFACE ${source})
  endif()

  kernsmith_find(stb HEADER stb/stb_image_resize.h PACKAGES libstb-dev)
  if(NOT found)
    kernsmith_fetch(stb nothings/stb 8b5f1f37b5b75829fc72d38e7b5d4bcbf8a26d55 LICENSE)
    file(COPY ${source}/stb_image.h ${source}/stb_image_resize.h DESTINATION fetched/stb)
    target_include_directories(kernsmith_stb SYSTEM INTERFACE ${PROJECT_BINARY_DIR}/fetched)
  endif()

  kernsmith_find(libexif HEADER libexif/exif-data.h LIBRARY exif PACKAGES libexif-dev)
  if(NOT found)
    kernsmith_fetch(libexif libexif/libexif v0.6.24 COPYING)
    # What its configure script would write.
    file(CONFIGURE OUTPUT fetched/exif/config.h CONTENT "#define GETTEXT_PACKAGE \"libexif\"\n")
    file(CONFIGURE OUTPUT fetched/exif/libexif/_stdint.h CONTENT "#include <stdint.h>\n")
    kernsmith_build_fetched(libexif SOURCES ${source}/libexif/*.c ${source}/libexif/*/*.c
      INCLUDES ${source} ${PROJECT_BINARY_DIR}/fetched/exif)
  endif()

  # minizip comes with zlib, so the two are found or fetched together.
  kernsmith_find(minizip HEADER minizip/unzip.h LIBRARY minizip PACKAGES libminizip-dev)
  if(found)
    kernsmith_find(zlib HEADER zlib.h LIBRARY z PACKAGES zlib1g-dev)
    target_link_libraries(kernsmith_minizip INTERFACE kernsmith_zlib)
  endif()
  if(NOT found)
    kernsmith_fetch(zlib madler/zlib v1.3.1 LICENSE)
    kernsmith_build_fetched(minizip INCLUDES ${source} ${source}/contrib
      SOURCES ${source}/contrib/minizip/ioapi.c ${source}/contrib/minizip/unzip.c
        ${source}/adler32.c ${source}/crc32.c ${source}/inf*.c ${source}/zutil.c)
  endif()
  set(KERNSMITH_CLI_LIBRARIES kernsmith_args kernsmith_stb kernsmith_libexif kernsmith_minizip)
endmacro()

function(kernsmith_install_notices destination)
  set(folder ${PROJECT_BINARY_DIR}/notices)
  file(REMOVE_RECURSE ${folder})
  file(MAKE_DIRECTORY ${folder})
  foreach(notice IN LISTS KERNSMITH_NOTICES)
    string(REGEX MATCH "^([^=]+)=(.*)$" notice "${notice}")
    file(READ ${CMAKE_MATCH_2} text)
    file(APPEND ${folder}/${CMAKE_MATCH_1}.txt "${text}")
    # Debian's notices only point to the common licences.
    string(REGEX MATCHALL "/usr/share/common-licenses/[-A-Za-z0-9.]*[A-Za-z0-9]" common "${text}")
    foreach(licence IN LISTS common)
      get_filename_component(name ${licence} NAME)
      if(EXISTS ${licence})
        configure_file(${licence} ${folder}/${name} COPYONLY)
      endif()
    endforeach()
  endforeach()
  install(DIRECTORY ${folder} DESTINATION ${destination})
endfunction()
