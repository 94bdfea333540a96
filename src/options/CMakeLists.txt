resolvent_sources(
  option_parser.cpp option_table.cpp option_tree.cpp option_values.cpp petsc_only.cpp types.cpp validation.cpp)
