# banp::banp and banp::static, both from one set of objects.
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
set(dependencies PkgConfig::JANSSON ZLIB::ZLIB Threads::Threads m)

# The files of src/kernels/simd are compiled once for each instruction set.
file(GLOB kernel_sources CONFIGURE_DEPENDS src/kernels/simd/*.c)
function(add_kernels variant vector_bytes)
  set(target banp_kernels_${variant})
  add_library(${target} OBJECT ${kernel_sources})
  target_include_directories(${target} PRIVATE include src)
  target_compile_definitions(${target} PRIVATE BANP_VARIANT=${variant} BANP_VECTOR_BYTES=${vector_bytes})
  target_compile_options(${target} PRIVATE -ffp-contract=fast ${ARGN})
  set(objects ${objects} $<TARGET_OBJECTS:${target}> PARENT_SCOPE)
endfunction()

set(objects $<TARGET_OBJECTS:banp_objects>)
add_kernels(plain 4)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_kernels(avx2 32 -mavx2 -mfma)
  add_kernels(avx512 64 -mavx512f -mavx512dq -mavx512vl -mfma)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  add_kernels(neon 16)
endif()

# The library holds the text of its own inference sources, for exports.
include(cmake/shipped.cmake)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS include/*.h src/*.h)
add_custom_command(
  OUTPUT generated/export_templates.c
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} "-DFILES=${shipped}" -DOUTPUT=generated/export_templates.c
          -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  DEPENDS cmake/embed.cmake ${shipped} ${headers}
  VERBATIM)

# query_kinds.inc has a line BANP_KIND(NAME) for each src/query/kinds/NAME.c.
file(GLOB query_kinds CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/src/query/kinds src/query/kinds/*.c)
list(TRANSFORM query_kinds REPLACE "(.+)\\.c" "BANP_KIND(\\1)\n")
list(JOIN query_kinds "" query_kinds)
file(GENERATE OUTPUT generated/query_kinds.inc CONTENT "${query_kinds}")

file(GLOB library_sources CONFIGURE_DEPENDS src/*/*.c src/models/*/*.c src/query/*/*.c)
add_library(banp_objects OBJECT ${library_sources} generated/export_templates.c)
target_include_directories(banp_objects PRIVATE include src ${PROJECT_BINARY_DIR}/generated)
target_link_libraries(banp_objects PRIVATE ${dependencies})

add_library(banp_shared SHARED ${objects})
add_library(banp::banp ALIAS banp_shared)
target_link_libraries(banp_shared PRIVATE ${dependencies})
# Before 1.0, a minor version may change the ABI.
set_target_properties(banp_shared PROPERTIES EXPORT_NAME banp VERSION ${PROJECT_VERSION}
                                             SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

add_library(banp_static STATIC ${objects})
add_library(banp::static ALIAS banp_static)
set(static_flags -ljansson -lz -pthread -lm)
target_link_libraries(banp_static PRIVATE "$<BUILD_INTERFACE:${dependencies}>" "$<INSTALL_INTERFACE:${static_flags}>")
set_target_properties(banp_static PROPERTIES EXPORT_NAME static)

foreach(library banp_shared banp_static)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME banp)
  target_include_directories(${library} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
endforeach()
