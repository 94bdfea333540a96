resolvent_sources(halo.cpp halo_plan.cpp GPU halo.cu)
