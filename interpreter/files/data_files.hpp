#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "interpreter/files/byte_reader.hpp"
#include "interpreter/interpreter.hpp"

/// What the intrinsics that read a binary format share.
namespace tsensor {

struct DataFile {
  ByteReader bytes;
  /// Absolute.
  std::string path;
  /// Whether it is in a folder whose text may be read. Of any other file a program gets only sizes.
  bool shows_content = false;
  /// For `may_show_key`.
  std::optional<std::unordered_set<std::string_view>> known_words;
};

/// Whether a program may be given this key of a file's dict. A key from outside the readable
/// folders is shown only if it tells nothing new: each of its dotted parts is a small number, a
/// name in the source that has been loaded, or a name that PyTorch's own layers use.
bool may_show_key(Interpreter& in, DataFile& file, std::string_view key);

/// Unknown for the names of text, records and objects.
DType numeric_dtype(std::string_view name);
/// A tensor without data, whose elements have to fit in `bytes`.
Tensor described_tensor(const std::vector<std::int64_t>& sizes, DType dtype, Library library,
                        std::int64_t bytes);
/// These two let a note say that the sizes came from the entry `key` of the file.
Size traced_size(Interpreter& in, const DataFile& file, Size size, std::string_view key);
Value traced_tensor(Interpreter& in, const DataFile& file, Tensor tensor, std::string_view key);

bool is_utf8(std::string_view bytes);
/// Whether these are the first bytes of what Git leaves in place of a large file.
bool is_lfs_pointer(std::string_view start);

/// Tells the trace of losses why the program does not get what is at `path`, if that is because it
/// is absent, private or written by the program.
void note_unread_path(Interpreter& in, const std::string& path);

using DataReader = Value (*)(Interpreter& in, DataFile& file, const Arguments& arguments);

/// Gives `read` the file that the first argument names. One that is absent, that the program has
/// written or that is malformed gives Unknown, with a note.
Value read_data_file(Interpreter& in, const Arguments& arguments, DataReader read);

template <DataReader kRead>
Value reading_data_file(Interpreter& in, Arguments& arguments) {
  return read_data_file(in, arguments, kRead);
}

}  // namespace tsensor
