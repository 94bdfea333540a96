#include "commands.hpp"
#include "interrupt.hpp"
#include "output/messages.hpp"
#include "output/status_line.hpp"
#include "resolvent/error.hpp"
#include "same_file.hpp"
#include "scalar_dispatch.hpp"

namespace resolvent::cli {

namespace {

void check_nothing_is_lost(const FileReader& input, const ConvertRequest& request) {
  const bool in_place = would_replace(request.output, request.input);
  if (input.next()) {
    const std::string loss = request.input + " holds several objects, and only the first is converted";
    if (in_place) throw InputError(loss + "; write it to another file");
    print_warning(loss);
  } else if (in_place && input.has_other_content()) {
    throw InputError(request.input +
                     " holds comments, names or other data that would be lost; write it to another file");
  } else if (in_place && !input.warnings().empty()) {
    throw InputError(request.input +
                     " was read with a warning, so it is not replaced; write it to another file");
  }
}

}  // namespace

void convert(const ConvertRequest& request) {
  check_writable(request.output);
  StatusLine status;
  FileReader input(request.input, request.file_scalar, status.reading(request.input));
  const ObjectInfo object = input.next().value();
  const auto save = [&](const auto& matrix) {
    status.clear();
    print_warnings(input);
    check_nothing_is_lost(input, request);
    const DeferredInterrupt deferred;
    const DeferredTermination writing;
    status.show("writing " + request.output);
    write(request.output, matrix,
          {request.symmetry.value_or(Symmetry::general), request.field.value_or(ValueField::automatic),
           request.wide_indices});
    status.clear();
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
