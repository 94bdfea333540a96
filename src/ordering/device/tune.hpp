#pragma once
#include <cstdlib>
#include <string>
inline int tune(const char* name, int value) {
  const char* text = std::getenv((std::string("RV_TUNE_") + name).c_str());
  return text != nullptr ? std::atoi(text) : value;
}
