# The default architectures, with stand-ins for nvidia-smi and nvcc. Run it with cmake -P.
cmake_minimum_required(VERSION 3.25)
include(${CMAKE_CURRENT_LIST_DIR}/../../cmake/cuda_architectures.cmake)

set(programs ${CMAKE_CURRENT_BINARY_DIR}/architectures)
set(ENV{PATH} ${programs}:$ENV{PATH})
set(CMAKE_CUDA_COMPILER ${programs}/nvcc)

function(stand_in program script)
  file(WRITE ${programs}/${program} "#!/bin/sh\n${script}\n")
  file(CHMOD ${programs}/${program} PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
endfunction()

function(expect nvidia_smi)
  stand_in(nvidia-smi "${nvidia_smi}")
  resolvent_default_architectures(chosen)
  if(NOT chosen STREQUAL ARGN)
    message(SEND_ERROR "After '${nvidia_smi}' the architectures are ${chosen}, and not ${ARGN}")
  endif()
endfunction()

stand_in(nvcc "printf 'sm_%s\\n' 75 80 86 87 88 89 90 100 110 103 120 121")  # CUDA 13.0
expect("echo 8.9" 89)
expect("printf '12.0\\n8.0\\n8.0\\n'" 80-real 120)
expect("printf '7.5\\n8.6\\n'" 86)
expect("echo 7.5" 80-real 90-real 100-real 120)
expect("echo 'Driver/library version mismatch: 580.95' && exit 18" 80-real 90-real 100-real 120)
set(SKBUILD 2)
expect("echo 8.9" 80-real 90-real 100-real 120)
unset(SKBUILD)

stand_in(nvcc "printf 'sm_%s\\n' 50 70 75 80 86 87 89 90")  # CUDA 12.6, which is older than Blackwell
expect("echo 12.0" 90)
expect("exit 9" 80-real 90)
