# Each FOLDER/test_NAME.c is one CUnit program, and the CTest test FOLDER/NAME.
pkg_check_modules(CUNIT REQUIRED IMPORTED_TARGET cunit)

file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(test_support OBJECT ${support})
target_link_libraries(test_support PUBLIC PkgConfig::CUNIT PkgConfig::GLIB program_static)
target_compile_definitions(test_support PUBLIC
  TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data" TEST_PROGRAM="${PROJECT_BINARY_DIR}/pcebench")

file(GLOB_RECURSE tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.c)
foreach(source ${tests})
  string(REGEX REPLACE "test_([^/]*)\\.c$" "\\1" name ${source})
  string(REPLACE "/" "_" target test_${name})
  add_executable(${target} ${source})
  target_link_libraries(${target} PRIVATE test_support)
  if(name MATCHES "^experiments/")
    add_dependencies(${target} pcebench)
  endif()
  add_test(NAME ${name} COMMAND ${target})
  set_tests_properties(${name} PROPERTIES TIMEOUT 300)
endforeach()

add_subdirectory(fuzz)

add_subdirectory(${PROJECT_SOURCE_DIR}/examples examples)
add_test(NAME install COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/install/check_install.sh
                              ${PROJECT_BINARY_DIR})
set_tests_properties(install PROPERTIES TIMEOUT 300 LABELS install)
