// Stands for a METIS with the file name of ours, and 64-bit indices.

#include <algorithm>
#include <cstdint>
#include <cstdlib>

extern "C" int METIS_SetDefaultOptions(std::int64_t* options) {
  std::fill_n(options, 40, -1);
  return 1;
}

extern "C" void METIS_NodeND() { std::abort(); }
