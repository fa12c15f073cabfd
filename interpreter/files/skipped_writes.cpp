#include "interpreter/files/skipped_writes.hpp"

#include <algorithm>

#include "interpreter/paths/sites.hpp"

namespace tsensor {
namespace {

/// What the writers of pandas, Matplotlib, PIL, OpenCV, SciPy, Keras, transformers and others are
/// called. A name decides only whether there is a note, and no such call is ever carried out.
// clang-format off
constexpr std::string_view kWriterNames[] = {
    "imsave", "imwrite", "mimsave", "save", "save_checkpoint", "save_image",
    "save_model", "save_npz", "save_pretrained", "save_to_disk", "save_weights", "savefig",
    "savemat", "to_csv", "to_excel", "to_feather", "to_hdf", "to_netcdf", "to_parquet", "to_pickle",
    "urlretrieve", "write_bytes", "write_csv", "write_file", "write_parquet", "write_text",
};
// clang-format on

void note_skipped_write(Interpreter& in) {
  if (!in.options.is_running) return;
  if (const Place place = user_place(in); place.file != nullptr)
    in.observer.on_skipped_write(place);
}

constexpr NativeFunction kWriteIntrinsics[] = {
    {"skip_write",
     [](Interpreter& in, Arguments&) { return note_skipped_write(in), Value::none(); }},
};
const NativeFamily kWriteIntrinsicsFamily("op", kWriteIntrinsics);

}  // namespace

void note_unmodelled_write(Interpreter& in, const Node& callee) {
  if (in.options.is_running && std::ranges::count(kWriterNames, callee.name.text()) != 0) {
    note_skipped_write(in);
  }
}

}  // namespace tsensor
