# The banp command. commands.inc has a line COMMAND(NAME) for each cli/commands/NAME.c.
file(GLOB subcommands CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/cli/commands cli/commands/*.c)
list(TRANSFORM subcommands REPLACE "(.+)\\.c" "COMMAND(\\1)\n")
list(JOIN subcommands "" subcommands)
file(GENERATE OUTPUT generated/commands.inc CONTENT "${subcommands}")

file(GLOB_RECURSE command_sources CONFIGURE_DEPENDS cli/*.c)
list(FILTER command_sources EXCLUDE REGEX "/cli/mpi/[^/]*$")
add_executable(banp ${command_sources})
target_include_directories(banp PRIVATE cli src ${PROJECT_BINARY_DIR}/generated)
target_link_libraries(banp PRIVATE banp_static ZLIB::ZLIB Threads::Threads m ${CMAKE_DL_LIBS})
install(TARGETS banp)

# The command loads this module only under a launcher, so it starts fast and runs where MPI is missing.
if(BANP_MPI)
  find_package(MPI COMPONENTS C)
endif()
if(BANP_MPI AND MPI_C_FOUND)
  add_library(banp_mpi MODULE cli/mpi/module.c)
  set_target_properties(banp_mpi PROPERTIES PREFIX "" OUTPUT_NAME banp-mpi)
  target_include_directories(banp_mpi PRIVATE cli include)
  target_link_libraries(banp_mpi PRIVATE MPI::MPI_C)
  install(TARGETS banp_mpi DESTINATION ${CMAKE_INSTALL_LIBDIR}/banp)

  add_dependencies(banp banp_mpi)
  file(RELATIVE_PATH path_to_module ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/banp)
  set_target_properties(banp PROPERTIES BUILD_RPATH $ORIGIN INSTALL_RPATH $ORIGIN/${path_to_module})
endif()
