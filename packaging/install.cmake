# What cmake --install writes, and so what the archive holds. It works from any folder.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/kernsmith)
set(pkgconfig_folder ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
file(RELATIVE_PATH includes_from_libraries
  ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
set(runtimes ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES} pthread)
list(FILTER runtimes INCLUDE REGEX "^(stdc[+][+]|c[+][+]|m|pthread)$")
list(REMOVE_DUPLICATES runtimes)
list(JOIN runtimes " -l" runtime_flags)
string(REPLACE LINKER: -Wl, drop_unused_flag ${drop_unused})

install(TARGETS kernsmith_shared kernsmith_static)
install(DIRECTORY include/kernsmith TYPE INCLUDE)
configure_file(packaging/kernsmith.pc.in kernsmith.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/kernsmith.pc DESTINATION ${pkgconfig_folder})
file(READ packaging/kernsmithConfig.cmake.in config)
string(CONFIGURE "${config}" config @ONLY)
file(GENERATE OUTPUT kernsmithConfig.cmake CONTENT "${config}")
write_basic_package_version_file(kernsmithConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/kernsmithConfig.cmake
  ${PROJECT_BINARY_DIR}/kernsmithConfigVersion.cmake DESTINATION ${package_folder})

if(KERNSMITH_CLI)
  install(TARGETS kernsmith_cli)
endif()
if(KERNSMITH_DELEGATE)
  install(TARGETS kernsmith_litert DESTINATION ${CMAKE_INSTALL_LIBDIR})
endif()
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC PATTERN __pycache__ EXCLUDE)
kernsmith_install_notices(${CMAKE_INSTALL_DOCDIR})
