# cmake -S . -B build -DCMAKE_PREFIX_PATH=FOLDER_OF_THE_UNPACKED_ARCHIVE && cmake --build build
# Two of the examples need Debian's libstb-dev and libpthreadpool-dev.
cmake_minimum_required(VERSION 3.16)
project(kernsmith_examples C CXX)
find_package(kernsmith REQUIRED)

foreach(source build_network.cc classify.cc matmul.c own_loop.cc own_runtime.cc with_pthreadpool.cc)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE kernsmith::kernsmith)
endforeach()
find_package(Threads REQUIRED)
target_link_libraries(own_runtime PRIVATE Threads::Threads)
target_link_libraries(with_pthreadpool PRIVATE pthreadpool)
