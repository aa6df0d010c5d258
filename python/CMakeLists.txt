# The Python package. With this folder of the build tree on PYTHONPATH, it can be imported without installing.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
set(package ${CMAKE_CURRENT_BINARY_DIR}/banp)

set(folders ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src ${CMAKE_CURRENT_SOURCE_DIR})
list(TRANSFORM folders PREPEND -I OUTPUT_VARIABLE search)
list(TRANSFORM folders APPEND /*.h OUTPUT_VARIABLE patterns)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS ${patterns})
add_custom_command(OUTPUT declared.c
                   COMMAND Python::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/declare.py declared.c
                           ${CMAKE_C_COMPILER} ${search}
                   DEPENDS declare.py ${headers}
                   VERBATIM)
set_source_files_properties(declared.c PROPERTIES COMPILE_OPTIONS "-w;-O1"
                                                  COMPILE_DEFINITIONS PyInit__native=banp_python_declared)

# One file holds the extension and the whole library, whose calls to itself never reach another copy of banp.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(banp_python MODULE ${sources} declared.c ${objects})
set_target_properties(banp_python PROPERTIES PREFIX "" OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY ${package})
target_include_directories(banp_python PRIVATE ${folders})
target_link_libraries(banp_python PRIVATE Python::Module ${dependencies})
target_link_options(banp_python PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:-Bsymbolic-functions>)

# The stable ABI has buffers from 3.11 on, and does not serve free-threaded Python, whose tag ends in "t".
if(Python_VERSION VERSION_GREATER_EQUAL 3.11 AND NOT Python_SOABI MATCHES "^cpython-[0-9]+t")
  target_compile_definitions(banp_python PRIVATE Py_LIMITED_API=0x030B0000)
  set_target_properties(banp_python PROPERTIES SUFFIX .abi3.so)
else()
  set_target_properties(banp_python PROPERTIES SUFFIX .${Python_SOABI}.so)
endif()

file(MAKE_DIRECTORY ${package})
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} banp/*.py)
foreach(module ${modules})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${module} ${CMAKE_CURRENT_BINARY_DIR}/${module} SYMBOLIC)
endforeach()

install(TARGETS banp_python DESTINATION banp COMPONENT python EXCLUDE_FROM_ALL)
