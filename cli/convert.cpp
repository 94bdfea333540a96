#include <filesystem>

#include "commands.hpp"
#include "messages.hpp"
#include "resolvent/error.hpp"
#include "scalar_dispatch.hpp"

namespace resolvent::cli {

namespace {

void check_nothing_is_lost(const FileReader& input, const ConvertRequest& request) {
  if (!input.next()) return;
  const std::string loss = request.input + " holds several objects, and only the first is converted";
  if (std::error_code ignored; std::filesystem::equivalent(request.input, request.output, ignored)) {
    throw InputError(loss + "; write it to another file");
  }
  print_warning(loss);
}

}  // namespace

void convert(const ConvertRequest& request) {
  check_writable(request.output);
  FileReader input(request.input, request.file_scalar);
  const ObjectInfo object = input.next().value();
  const auto save = [&](const auto& matrix) {
    print_warnings(input);
    check_nothing_is_lost(input, request);
    write(request.output, matrix,
          {request.symmetry.value_or(Symmetry::general), request.field.value_or(ValueField::automatic),
           request.wide_indices});
    if (object.scalar == ScalarType::c64 && request.output.ends_with(".petsc")) {
      print_warning(request.output + " must be read with --file-scalar c64");
    }
  };
  with_scalar(object.scalar, [&]<class T>() {
    const Context context = Context::cpu();
    object.storage == Storage::sparse ? save(input.read_sparse<T>(context))
                                      : save(input.read_dense<T>(context));
  });
}

}  // namespace resolvent::cli
