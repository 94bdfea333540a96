// Tells whose function its own call reaches. See fixed_address_program.cpp.

extern "C" {
const char* whose_function() { return "library"; }
const char* ask_whose_function() { return whose_function(); }
}
