# Defines kernsmith::kernsmith, the shared library, and kernsmith::static.
if(TARGET kernsmith::kernsmith)
  return()
endif()

get_filename_component(_kernsmith_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

add_library(kernsmith::kernsmith SHARED IMPORTED)
set_target_properties(kernsmith::kernsmith PROPERTIES
  IMPORTED_LOCATION "${_kernsmith_prefix}/lib/libkernsmith.so.0"
  IMPORTED_SONAME libkernsmith.so.0)

add_library(kernsmith::static STATIC IMPORTED)
set_target_properties(kernsmith::static PROPERTIES
  IMPORTED_LOCATION "${_kernsmith_prefix}/lib/libkernsmith.a"
  INTERFACE_LINK_LIBRARIES "stdc++;m;-pthread")

set_target_properties(kernsmith::kernsmith kernsmith::static PROPERTIES
  INTERFACE_INCLUDE_DIRECTORIES "${_kernsmith_prefix}/include")

# A project in plain C has no C++ compiler to ask this of.
if(CMAKE_CXX_COMPILER_LOADED)
  set_target_properties(kernsmith::kernsmith kernsmith::static PROPERTIES
    INTERFACE_COMPILE_FEATURES cxx_std_20)
endif()

unset(_kernsmith_prefix)
