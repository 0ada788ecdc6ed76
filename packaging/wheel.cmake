# The compiled parts of the Python package.
find_package(Python REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS python/*.cc)
nanobind_add_module(_engine STABLE_ABI NB_SUPPRESS_WARNINGS ${sources})
target_include_directories(_engine PRIVATE .)
target_link_libraries(_engine PRIVATE kernsmith_shared)
# The wheel's name says which Python it is for; a suffix would name the machine that built it.
set_target_properties(_engine PROPERTIES INSTALL_RPATH ${own_folder} SUFFIX .so)

install(TARGETS _engine kernsmith_litert kernsmith_shared LIBRARY DESTINATION kernsmith NAMELINK_SKIP)
install(TARGETS kernsmith_cli DESTINATION ${SKBUILD_SCRIPTS_DIR})
file(GLOB licence ${NB_DIR}/../nanobind-*.dist-info/licenses/LICENSE)
list(APPEND KERNSMITH_NOTICES nanobind=${licence} ${KERNSMITH_MORE_NOTICES})
kernsmith_install_notices(kernsmith)
