# pcebench_embed(LIBRARY SYMBOL GLOB)
#
# Compiles the text files that match GLOB into a library made by pcebench_library(), as
#     const char *const SYMBOL[][2] = {{name without extension, content}, …, {NULL, NULL}};
# The build runs this same file as a script to write that source.
if(CMAKE_SCRIPT_MODE_FILE)
  set(source "const char *const ${SYMBOL}[][2] = {\n")
  foreach(file IN LISTS FILES)
    get_filename_component(name "${file}" NAME_WLE)
    file(READ "${file}" bytes HEX)
    string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
    string(APPEND source "    {\"${name}\", \"${bytes}\"},\n")
  endforeach()
  file(WRITE "${OUTPUT}" "${source}    {0, 0}};\n")
  return()
endif()

function(pcebench_embed library symbol glob)
  file(GLOB files CONFIGURE_DEPENDS ${glob})
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${symbol}.c)
  add_custom_command(OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DSYMBOL=${symbol} "-DFILES=${files}" -DOUTPUT=${output}
            -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    DEPENDS ${files} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    COMMENT "Embedding ${glob}" VERBATIM)
  target_sources(${library}_objects PRIVATE ${output})
endfunction()
