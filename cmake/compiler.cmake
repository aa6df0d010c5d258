# Flags for every target.
if(NOT CMAKE_BUILD_TYPE AND CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra -Wshadow -Wvla -fno-math-errno)
add_compile_definitions(_GNU_SOURCE)

if(BANP_WERROR)
  add_compile_options(-Werror)
endif()

if(BANP_SANITIZE)
  add_compile_options(-fsanitize=${BANP_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer -g1)
  add_link_options(-fsanitize=${BANP_SANITIZE})
endif()

find_program(BANP_CCACHE ccache)
if(BANP_CCACHE AND NOT DEFINED CMAKE_C_COMPILER_LAUNCHER)
  # With relative paths, checkouts share their objects.
  set(CMAKE_C_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} ${BANP_CCACHE})
endif()
