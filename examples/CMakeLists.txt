# A project of its own, to copy. Against an installed pcebench:
#     cmake -S examples -B build-examples -DCMAKE_PREFIX_PATH=PREFIX
#     cmake --build build-examples
cmake_minimum_required(VERSION 3.22)
project(pcebench_examples LANGUAGES C)

if(NOT TARGET pcebench::pce)
  find_package(pcebench 0.3 REQUIRED)
endif()

add_executable(fit_function fit_function.c)
target_link_libraries(fit_function PRIVATE pcebench::pce m)

add_executable(two_outputs two_outputs.c)
target_link_libraries(two_outputs PRIVATE pcebench::pce m)

add_executable(own_method own_method.c)
target_link_libraries(own_method PRIVATE pcebench::study m)
