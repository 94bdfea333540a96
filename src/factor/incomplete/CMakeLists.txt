# These loops run on the host, so unlike the rest of the folder they are fully optimised.
resolvent_sources(fill.cpp threshold.cpp)
