# The three commands, and what they share. They run here and are not installed.
add_library(native STATIC control.cpp cubin.cpp encoding.cpp files.cpp graph.cpp listing.cpp
  program.cpp registers.cpp schedule.cpp)
target_compile_options(native PUBLIC -g1)

add_executable(native_build build.cpp)
target_link_libraries(native_build PRIVATE native)

# This does not link hashwarp_core, which cannot be built while a schedule is out of date.
add_library(native_gpu STATIC gpu.cpp ../nvidia/driver.c ../../common/error.c
  ../../common/text/text.c)
target_compile_options(native_gpu PUBLIC -Wno-parentheses) # driver.h is written for C
target_link_libraries(native_gpu PUBLIC native hashwarp_dependencies)
target_link_options(native_gpu PUBLIC LINKER:--as-needed)

add_executable(native_search search.cpp anneal.cpp timeline.cpp)
target_compile_options(native_search PRIVATE -O3)
target_link_libraries(native_search PRIVATE native_gpu)

add_executable(native_probe probe.cpp)
target_link_libraries(native_probe PRIVATE native_gpu)
