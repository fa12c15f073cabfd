// What the models of `open`, `os` and `pathlib` ask about files.
#include "interpreter/files/data_files.hpp"
#include "interpreter/files/program_files.hpp"
#include "interpreter/paths/sites.hpp"
#include "interpreter/python/builtins/support.hpp"

namespace tsensor::builtins {
namespace {

/// Longer text is data, which a check must not depend on.
constexpr std::int64_t kMaxTextBytes = 100'000;

std::optional<std::string> text_on_disk(Interpreter& in, const std::string& path) {
  ProgramFiles& files = program_files(in);
  const std::optional<std::string> found = files.locate(path);
  if (!found || !files.may_read_text(*found)) return std::nullopt;
  auto excerpt = files.system().read(*found, 0, kMaxTextBytes);
  if (!excerpt || excerpt->file_size > kMaxTextBytes || is_lfs_pointer(excerpt->bytes) ||
      !is_utf8(excerpt->bytes))
    return std::nullopt;
  // Python source that is read to be run gets its edit when it is parsed.
  if (const auto& edit = in.options.replacement;
      edit && !found->ends_with(".py") && edit->span.end <= excerpt->bytes.size() &&
      path_from(files.system().working_folder(), edit->path) == *found)
    excerpt->bytes.replace(edit->span.begin, edit->span.end - edit->span.begin, edit->text);
  files.note_source(excerpt->bytes, *found);
  return std::move(excerpt->bytes);
}

Value read_text(Interpreter& in, Arguments& arguments) {
  ProgramFiles& files = program_files(in);
  const auto* path = unwrapped(arguments[0]).as<Str>();
  Value written = path != nullptr ? files.written_to(path->text) : Value::unknown();
  if (written.as<Str>() != nullptr) return written;
  if (auto text = written.is_bound() ? std::nullopt : text_on_disk(in, path->text))
    return Value::string(std::move(*text));
  in.note_uncertainty();
  if (path == nullptr) return unknown_text();
  note_unread_path(in, path->text);
  note_unmodelled(in, fmt::format("the text of {}", path->text));
  return unknown_text();
}

Value written_to(Interpreter& in, Arguments& arguments) {
  const Value content = program_files(in).written_to(text_of(in, arguments[0]));
  return content.is_bound() ? content : Value::none();
}

Value note_write(Interpreter& in, Arguments& arguments) {
  program_files(in).note_write(arguments[0],
                               arguments.size() > 1 ? arguments[1] : Value::unknown());
  in.note_uncertainty();
  return Value::none();
}

Value change_folder(Interpreter& in, Arguments& arguments) {
  program_files(in).change_folder(arguments[0]);
  in.note_uncertainty();
  return Value::none();
}

/// With a second argument that is true, links are followed.
Value absolute_path_of(Interpreter& in, Arguments& arguments) {
  ProgramFiles& files = program_files(in);
  const auto* path = unwrapped(arguments[0]).as<Str>();
  const auto meanings =
      path != nullptr ? files.meanings_of(path->text) : std::vector<std::string>();
  if (meanings.size() != 1) return unknown_text();
  if (!flag_of(in, given(arguments, 1))) return Value::string(meanings[0]);
  // Where a link leads outside the project is not the program's to print.
  const bool is_near =
      folder_holds(meanings[0], files.main_path()) || files.may_import(meanings[0]);
  return is_near ? Value::string(files.system().real_path(meanings[0])) : unknown_text();
}

constexpr NativeFunction kFileIntrinsics[] = {{"read_text", read_text},
                                              {"written_to", written_to},
                                              {"note_written", note_write},
                                              {"change_folder", change_folder},
                                              {"absolute_path", absolute_path_of}};
const NativeFamily kFileIntrinsicsFamily("op", kFileIntrinsics);

}  // namespace
}  // namespace tsensor::builtins
