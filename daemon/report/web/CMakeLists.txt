# The files of page/ go into the binary as they are.
file(GLOB page CONFIGURE_DEPENDS page/*.html page/*.css page/*.js page/*.svg)
add_custom_command(OUTPUT files.c DEPENDS embed.cmake ${page} VERBATIM
  COMMAND ${CMAKE_COMMAND} "-DFILES=${page}" -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake)
add_library(hashwarp_page STATIC files.c)
set_target_properties(hashwarp_page PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
