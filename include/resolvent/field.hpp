#pragma once

#include <string>
#include <vector>

#include "resolvent/types.hpp"

namespace resolvent {

/// The unknowns of one physical quantity, such as the pressure.
struct Field {
  /// Letters and digits, as in -fieldsplit_NAME_pc_type. If it is empty, the field's number stands for it.
  std::string name;
  /// Global indices, in the order that the field's own matrices have. Each rank lists those that it owns.
  std::vector<Index> unknowns;
};

}  // namespace resolvent
