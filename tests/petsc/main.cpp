// A PETSc program that is not linked with the plug-in: run it with -dll_append PATH. Every rank runs every
// test. With -mat_type aijcusparse -vec_type cuda, PETSc holds the tests' data on the GPU.

#include <gtest/gtest.h>
#include <petscsys.h>

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  PetscCall(PetscInitialize(&argc, &argv, nullptr, nullptr));
  const int status = RUN_ALL_TESTS();
  PetscCall(PetscFinalize());
  return status;
}
