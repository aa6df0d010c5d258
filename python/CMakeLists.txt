# The Python package. With this folder of the build tree on PYTHONPATH, it can be imported without installing.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
set(package ${CMAKE_CURRENT_BINARY_DIR}/banp)

file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/banp/*.h)
add_custom_command(OUTPUT ${package}/_api.py
                   COMMAND Python::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/translate_headers.py
                           ${package}/_api.py ${headers}
                   DEPENDS translate_headers.py ${headers})

# One file holds the extension and the whole library, whose calls to itself never reach another copy of banp.
add_library(banp_python MODULE native.c ${package}/_api.py ${objects})
set_target_properties(banp_python PROPERTIES PREFIX "" OUTPUT_NAME _native SUFFIX .abi3.so
                                             LIBRARY_OUTPUT_DIRECTORY ${package})
target_include_directories(banp_python PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(banp_python PRIVATE Python::Module ${dependencies})
target_link_options(banp_python PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:-Bsymbolic-functions>)
if(Python_VERSION VERSION_GREATER_EQUAL 3.11)
  set_source_files_properties(native.c PROPERTIES COMPILE_DEFINITIONS Py_LIMITED_API=0x030B0000)
endif()

file(MAKE_DIRECTORY ${package})
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} banp/*.py)
foreach(module ${modules})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${module} ${CMAKE_CURRENT_BINARY_DIR}/${module} SYMBOLIC)
endforeach()

install(TARGETS banp_python DESTINATION banp COMPONENT python EXCLUDE_FROM_ALL)
install(FILES ${package}/_api.py DESTINATION banp COMPONENT python EXCLUDE_FROM_ALL)
