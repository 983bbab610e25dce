# The source once more, under ASan and UBSan, for the unit tests, the fuzzers and the scenarios.
set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
file(GLOB support_sources CONFIGURE_DEPENDS harness/*.c)
add_library(hashwarp_checked STATIC ${HASHWARP_SOURCES})
set_target_properties(hashwarp_checked PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_compile_options(hashwarp_checked PUBLIC ${sanitizers} -O1 -g1 -fno-omit-frame-pointer
  $<$<BOOL:${HASHWARP_FUZZ}>:-fsanitize=fuzzer-no-link>)
# As two shared libraries, GCC's UBSan would ignore the log_path that the scenarios give it.
target_link_options(hashwarp_checked PUBLIC ${sanitizers} LINKER:--as-needed
  "$<$<C_COMPILER_ID:GNU>:-static-libasan;-static-libubsan>")
target_link_libraries(hashwarp_checked PUBLIC hashwarp_dependencies ${HASHWARP_KERNEL})

if(CMAKE_C_FLAGS MATCHES --coverage)
  target_sources(hashwarp PRIVATE coverage/last_words.c)
  target_link_options(hashwarp PRIVATE LINKER:--wrap=kill)
endif()

pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)
add_library(test_support STATIC ${support_sources})
target_link_libraries(test_support PUBLIC hashwarp_checked PkgConfig::cmocka)

file(GLOB fuzzers CONFIGURE_DEPENDS fuzz/fuzz_*.c)
if(NOT HASHWARP_TOOLKIT)
  list(FILTER fuzzers EXCLUDE REGEX "/fuzz_tuning\\.c$")
endif()
add_library(fuzz_replay OBJECT fuzz/replay.c)
foreach(source IN LISTS fuzzers)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test_support)
  if(HASHWARP_FUZZ)
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  else()
    target_link_libraries(${name} PRIVATE fuzz_replay)
    string(REPLACE fuzz_ "" corpus ${name})
    add_test(NAME ${name} COMMAND ${name} ${CMAKE_CURRENT_SOURCE_DIR}/fuzz/corpus/${corpus})
  endif()
endforeach()
if(HASHWARP_FUZZ)
  return()
endif()

file(GLOB_RECURSE unit_tests CONFIGURE_DEPENDS unit/test_*.c)
foreach(source IN LISTS unit_tests)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test_support)
  add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
endforeach()

file(GLOB simulation CONFIGURE_DEPENDS simulation/*.c)
add_executable(test_simulation ${simulation})
target_link_libraries(test_simulation PRIVATE test_support)
add_test(NAME test_simulation COMMAND test_simulation)
# This one needs the real hash, which the other replaces.
add_executable(test_node_week simulation/node/test_node_week.c simulation/node/virtual_node.c)
target_link_libraries(test_node_week PRIVATE test_support)
add_test(NAME test_node_week COMMAND test_node_week)
add_executable(test_signet_year simulation/node/test_signet_year.c)
target_link_libraries(test_signet_year PRIVATE test_support)
add_test(NAME test_signet_year COMMAND test_signet_year)

# The CPU's hash loops are ten times slower under the sanitizers, and each scenario would be too.
# So this binary takes those objects as they are shipped; the unit tests run them sanitized.
add_executable(hashwarp_sanitized ${PROJECT_SOURCE_DIR}/daemon/main.c
  "$<FILTER:$<TARGET_OBJECTS:hashwarp_core>,INCLUDE,/common/cpu/(armv8|avx2|avx512|sha_ni|portable)\\.c>")
set_target_properties(hashwarp_sanitized PROPERTIES EXPORT_COMPILE_COMMANDS OFF
  OUTPUT_NAME hashwarp RUNTIME_OUTPUT_DIRECTORY sanitized)
target_link_libraries(hashwarp_sanitized PRIVATE hashwarp_checked)

add_library(fake_system MODULE fake_system/fake_system.c)
target_link_libraries(fake_system PRIVATE ${CMAKE_DL_LIBS})

add_executable(ellswift_filter ellswift/filter.c)
target_link_libraries(ellswift_filter PRIVATE hashwarp_checked)

# Benchmarks are built, so that they keep compiling, and run by hand.
file(GLOB benchmarks CONFIGURE_DEPENDS bench/bench_*.c)
foreach(source IN LISTS benchmarks)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE hashwarp_core)
endforeach()

function(has_pytest result python)
  execute_process(COMMAND ${python} -c "import pytest, pytest_timeout, xdist"
    RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
  if(failed)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()
find_program(HASHWARP_PYTHON python3 VALIDATOR has_pytest REQUIRED)

# add_pytest(NAME [ARGUMENT...]) runs pytest with the arguments, or else on the folder NAME. A run
# whose tests were all skipped is reported as skipped.
function(add_pytest name)
  if(NOT ARGN)
    set(ARGN ${name})
  endif()
  add_test(NAME ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/test
    COMMAND ${HASHWARP_PYTHON} -m pytest ${ARGN})
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "HASHWARP_BUILD=${PROJECT_BINARY_DIR};PYTHONDONTWRITEBYTECODE=1"
    SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped in ")
endfunction()
# The scenarios run once, under the sanitizers. The shipped binary gets those that cannot run there,
# and a short set that shows that its own compiler flags break nothing.
add_pytest(scenarios scenarios --numprocesses 6)
set_property(TEST scenarios APPEND PROPERTY ENVIRONMENT HASHWARP_SANITIZED=1)
set(short_set not_sanitized test_demo.py test_mining.py test_life_cycle.py test_templates.py)
list(JOIN short_set " or " short_set)
add_pytest(scenarios_shipped scenarios --numprocesses 2 -k ${short_set})
# The longest tests start first, and the short ones fill the time beside them.
set_tests_properties(scenarios scenarios_shipped PROPERTIES COST 100)
add_pytest(ellswift)
add_pytest(page page --numprocesses 2)
add_pytest(gpu)
add_pytest(interop)

if(HASHWARP_TOOLKIT)
  add_pytest(kernel)
  add_subdirectory(kernel)
  add_pytest(native)
  add_subdirectory(native)
  add_subdirectory(fake_cuda)
endif()
