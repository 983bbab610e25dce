# Optimised in any build type, and without the sanitizers, since the test waits for its hashes.
add_library(native_interpreter OBJECT interpreter.cpp)
target_compile_options(native_interpreter PRIVATE -O3 -g1)

add_executable(test_native test_native.cpp decoder.cpp hazards.cpp ../kernel/cases.c)
target_link_libraries(test_native PRIVATE test_support native native_interpreter)
add_test(NAME test_native COMMAND test_native)
