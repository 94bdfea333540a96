#pragma once

/// The methods, in the order of `enum class Method`. Each word is an enumerator, its name among the options,
/// and with `make_` before it the function that the method's file defines.
#define RV_FOR_EACH_METHOD(MACRO) \
  MACRO(cg)                       \
  MACRO(fcg)                      \
  MACRO(minres)                   \
  MACRO(bcgs) MACRO(gmres) MACRO(fgmres) MACRO(lsqr) MACRO(chebyshev) MACRO(richardson) MACRO(preonly)
