resolvent_sources(
  backend.cpp profile.cpp rates.cpp cpu/cpu_backend.cpp cpu/fork.cpp cpu/host_memory.cpp simulated/simulated_backend.cpp
  GPU gpu/device_guard.cpp gpu/device_list.cpp gpu/device_memory.cpp gpu/gpu_backend.cpp gpu/resident.cpp gpu/runtime.cu)
