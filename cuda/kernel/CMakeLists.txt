# Makes the images of every variant, and lists them in images.inc, from which kernel.cpp embeds them.

# Sets `out` to the names in a header's lines of the form X(name...).
function(read_variants out header)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
  file(STRINGS ${header} listing REGEX "^ +X\\(")
  string(REGEX MATCHALL "X\\([a-z0-9_]+" names "${listing}")
  list(TRANSFORM names REPLACE "X\\(" "")
  set(${out} ${names} PARENT_SCOPE)
endfunction()

# The arguments are those of struct kernel_image. A variant's earlier images are preferred.
macro(add_image variant file oldest_card newest_card oldest_driver)
  list(APPEND images ${file})
  list(LENGTH images number)
  string(APPEND image_list
    "IMAGE(${number}, \"${file}\", ${variant}, ${oldest_card}, ${newest_card}, ${oldest_driver})\n")
endmacro()

# A driver before CUDA 13.3 cannot compile the carry-less variants, but from 13.0 on it runs their
# cubins. HASHWARP_PTXAS may name an assembler from another toolkit than nvcc's.
set(HASHWARP_PTXAS "" CACHE FILEPATH "A ptxas of CUDA 13.3 or later, if nvcc's own is older")
set(ptxas ${HASHWARP_CUDA_BIN}/ptxas)
if(HASHWARP_PTXAS)
  set(ptxas ${HASHWARP_PTXAS})
endif()
execute_process(COMMAND ${ptxas} --version OUTPUT_VARIABLE banner)
if(banner MATCHES "release (13\\.[0-9]+)" AND CMAKE_MATCH_1 VERSION_GREATER_EQUAL 13.3)
  set(cubin_targets 120 100 90 89 86 80)
elseif(HASHWARP_PTXAS)
  message(FATAL_ERROR "HASHWARP_PTXAS (${ptxas}) is no ptxas of CUDA 13.3 or a later 13.x.")
else()
  message(STATUS "No ptxas 13.3: the carry-less kernels will need a driver for CUDA 13.3")
endif()

file(GLOB headers CONFIGURE_DEPENDS *.h)
read_variants(variants variants.h)
foreach(variant IN LISTS variants)
  set(stem ${CMAKE_CURRENT_BINARY_DIR}/${variant})
  add_custom_command(OUTPUT ${stem}.ptx
    COMMAND ${HASHWARP_NVCC} -ptx -std=c++17 -arch=compute_75 -I${PROJECT_SOURCE_DIR}
      -DVARIANT=${variant} ${CMAKE_CURRENT_SOURCE_DIR}/entry.cu -o ${stem}.ptx.in
    COMMAND ${CMAKE_COMMAND} -DINPUT=${stem}.ptx.in -DOUTPUT=${stem}.ptx
      -P ${CMAKE_CURRENT_SOURCE_DIR}/ptx.cmake
    DEPENDS entry.cu ptx.cmake ${PROJECT_SOURCE_DIR}/common/pow/sha256.h ${headers}
    COMMENT "Compiling kernel variant ${variant} to PTX"
    VERBATIM)
  if(NOT variant MATCHES "^clmad")
    add_image(${variant} ${stem}.ptx 60 UINT32_MAX 12000)
    continue()
  endif()
  set(targets ${cubin_targets})
  set(newest_card UINT32_MAX)
  if(variant MATCHES "_all_") # it spills registers on a GeForce 50, which is too slow for it anyway
    list(REMOVE_ITEM targets 120)
    set(newest_card 119)
  endif()
  foreach(target IN LISTS targets)
    add_custom_command(OUTPUT ${stem}.sm_${target}.cubin
      COMMAND ${ptxas} --gpu-name sm_${target} ${stem}.ptx -o ${stem}.sm_${target}.cubin
      DEPENDS ${stem}.ptx ${ptxas}
      COMMENT "Assembling kernel variant ${variant} for sm_${target}"
      VERBATIM)
    # A cubin also runs on the later cards of its major version.
    math(EXPR newest "${target} / 10 * 10 + 9")
    add_image(${variant} ${stem}.sm_${target}.cubin ${target} ${newest} 13000)
  endforeach()
  add_image(${variant} ${stem}.ptx 80 ${newest_card} 13030)
endforeach()

read_variants(variants ../native/variants.h)
foreach(variant IN LISTS variants)
  set(schedule ${PROJECT_SOURCE_DIR}/cuda/native/${variant}.schedule)
  set(cubin ${CMAKE_CURRENT_BINARY_DIR}/${variant}.cubin)
  add_custom_command(OUTPUT ${cubin} ${cubin}.txt
    COMMAND native_build ${variant} ${schedule} ${cubin}
    DEPENDS native_build ${schedule}
    COMMENT "Assembling kernel variant ${variant}"
    VERBATIM)
  add_image(${variant} ${cubin} 90 90 12000)
endforeach()

file(CONFIGURE OUTPUT images.inc CONTENT "${image_list}")
add_library(hashwarp_kernel OBJECT kernel.cpp)
target_include_directories(hashwarp_kernel PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
set_source_files_properties(kernel.cpp PROPERTIES OBJECT_DEPENDS "${images}")
