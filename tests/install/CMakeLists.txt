# A project of a user, which test_install.py builds against an installed copy.
cmake_minimum_required(VERSION 3.18)
project(consumer C)
find_package(banp 0.1 REQUIRED)

add_executable(with_shared ../../examples/few_points.c)
target_link_libraries(with_shared PRIVATE banp::banp)
add_executable(with_static ../../examples/few_points.c)
target_link_libraries(with_static PRIVATE banp::static)
