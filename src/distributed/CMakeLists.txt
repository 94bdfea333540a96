resolvent_sources(ghosted_vector.cpp halo.cpp halo_plan.cpp scatter.cpp scatter_plan.cpp GPU halo.cu)
