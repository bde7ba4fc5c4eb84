# Every build compiles the fuzz targets, so that they keep up with the code. scripts/fuzz links them.
option(PCEBENCH_FUZZ "Link the libFuzzer targets (needs Clang)" OFF)

file(GLOB sources CONFIGURE_DEPENDS *.c)
foreach(source ${sources})
  cmake_path(GET source STEM name)
  if(PCEBENCH_FUZZ)
    add_executable(fuzz_${name} ${source})
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(fuzz_${name} OBJECT ${source})
  endif()
  target_link_libraries(fuzz_${name} PRIVATE study_static)
endforeach()
