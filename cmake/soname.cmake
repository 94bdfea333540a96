include_guard()

# Sets `result` to the name by which to load a library. That is its SONAME, which a machine has even without the
# package for development, or else its file's name.
function(resolvent_soname result library)
  cmake_path(GET library FILENAME file)
  execute_process(COMMAND ${CMAKE_OBJDUMP} -p ${library} OUTPUT_VARIABLE headers COMMAND_ERROR_IS_FATAL ANY)
  if(headers MATCHES "SONAME +([^\n]+)")
    set(file ${CMAKE_MATCH_1})
  endif()
  set(${result} ${file} PARENT_SCOPE)
endfunction()
