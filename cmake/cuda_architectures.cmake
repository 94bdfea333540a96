# Which NVIDIA GPUs a build is for, where the user does not say.

# Sets `result` to a value for CMAKE_CUDA_ARCHITECTURES. `cards` lists the compute capabilities of the machine's
# GPUs, as 86 for 8.6, and `known` those that the compiler has machine code for.
function(resolvent_choose_architectures result cards known)
  list(FILTER cards INCLUDE REGEX "^([89][0-9]|[0-9][0-9][0-9])$")  # Ampere is the oldest that we support.
  if(NOT cards)
    # Code runs on later cards of the same major version, so 80 also serves the RTX 30s and Ada (86 and 89).
    # Blackwell has two major versions.
    set(cards 80 90 100 120)
  endif()
  list(SORT known COMPARE NATURAL)
  set(chosen "")
  foreach(card IN LISTS cards)
    # A card that is newer than the compiler gets the nearest code, and its driver compiles the PTX.
    foreach(candidate IN LISTS known)
      if(candidate LESS_EQUAL card)
        set(nearest ${candidate})
      endif()
    endforeach()
    list(APPEND chosen ${nearest})
  endforeach()
  list(REMOVE_DUPLICATES chosen)
  list(SORT chosen COMPARE NATURAL)
  # The newest has PTX too, for later cards.
  list(POP_BACK chosen newest)
  list(TRANSFORM chosen APPEND -real)
  set(${result} ${chosen} ${newest} PARENT_SCOPE)
endfunction()

# The same, for this machine and CMAKE_CUDA_COMPILER. A wheel is for other machines too.
function(resolvent_default_architectures result)
  set(cards "")
  if(NOT SKBUILD)
    execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
      OUTPUT_VARIABLE listed RESULT_VARIABLE status ERROR_QUIET)
    if(status EQUAL 0)
      string(REPLACE "." "" listed "${listed}")
      string(REGEX MATCHALL "[0-9]+" cards "${listed}")
    endif()
  endif()
  execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --list-gpu-code OUTPUT_VARIABLE listed COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "[0-9]+" known "${listed}")
  resolvent_choose_architectures(chosen "${cards}" "${known}")
  set(${result} ${chosen} PARENT_SCOPE)
endfunction()
