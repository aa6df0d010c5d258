# The banp command. commands.inc has a line COMMAND(NAME) for each cli/commands/NAME.c.
file(GLOB subcommands CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/cli/commands cli/commands/*.c)
list(TRANSFORM subcommands REPLACE "(.+)\\.c" "COMMAND(\\1)\n")
list(JOIN subcommands "" subcommands)
file(GENERATE OUTPUT generated/commands.inc CONTENT "${subcommands}")

file(GLOB command_sources CONFIGURE_DEPENDS cli/*.c cli/commands/*.c)
if(EXISTS ${PROJECT_SOURCE_DIR}/cli/main.c)
  add_executable(banp ${command_sources})
  target_include_directories(banp PRIVATE cli ${PROJECT_BINARY_DIR}/generated)
  target_link_libraries(banp PRIVATE banp_static csv ZLIB::ZLIB Threads::Threads m)
  install(TARGETS banp)
endif()
