// A program may have its own HDF5, matio or libarchive. The tests of MAT-files and archives abort if the
// libraries that we load call this program's functions.

#include <cstdlib>

extern "C" {
void H5Fopen() { std::abort(); }
void Mat_VarCalloc() { std::abort(); }
void archive_entry_new2() { std::abort(); }
}
