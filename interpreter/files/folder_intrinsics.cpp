// What the models of `os`, `pathlib` and `glob` ask about the entries of folders.
#include <fnmatch.h>

#include <algorithm>

#include "interpreter/files/data_files.hpp"
#include "interpreter/files/listing_order.hpp"
#include "interpreter/files/program_files.hpp"
#include "interpreter/paths/sites.hpp"
#include "interpreter/python/builtins/support.hpp"
#include "interpreter/values/losses.hpp"
#include "runtime/failure.hpp"

namespace tsensor::builtins {
namespace {

/// Enough for a folder of each of ImageNet's classes.
constexpr std::size_t kMaxListedEntries = 1024;
/// How many entries stand for a folder or a search that has more.
constexpr std::size_t kSampledEntries = 32;

/// Where a path is on the disk, if the program has left it as it was.
std::optional<std::string> untouched_place(Interpreter& in, const Value& path) {
  const auto* text = unwrapped(path).as<Str>();
  ProgramFiles& files = program_files(in);
  if (text == nullptr || text->text.empty() || files.written_to(text->text).is_bound())
    return std::nullopt;
  return files.locate(text->text);
}

/// What a checkout has in a folder whose data is yet to be fetched.
bool is_placeholder(const FileSystem::Entry& entry) {
  const std::string& name = entry.name;
  return name.starts_with('.') || name.starts_with("README") || name.ends_with(".md") ||
         name.ends_with(".sh") || name.ends_with(".dvc");
}

void cut_to_sample(List& list, Value rest) {
  list.items.resize(std::min(list.items.size(), kSampledEntries));
  list.rest = std::move(rest);
}

Value list_folder(Interpreter& in, Arguments& arguments) {
  ProgramFiles& files = program_files(in);
  const std::optional<std::string> folder = untouched_place(in, arguments[0]);
  const auto listing = folder && !files.may_have_changed_entries(*folder)
                           ? files.system().entries_in(*folder, kMaxListedEntries)
                           : std::nullopt;
  if (!folder || !listing || std::ranges::all_of(listing->entries, is_placeholder)) {
    if (const auto* path = unwrapped(arguments[0]).as<Str>()) {
      listing ? note_loss(Loss::Kind::MissingFile, path->text) : note_unread_path(in, path->text);
      note_unmodelled(in, fmt::format("the listing of {}", path->text));
    }
    throw CannotTell{};
  }
  pay_for(in, std::ssize(listing->entries));
  const bool shows_names = files.may_read_text(*folder);
  if (!shows_names) note_loss(Loss::Kind::PrivateFile, *folder);
  const Ref<List> entries = make<List>();
  for (const FileSystem::Entry& entry : listing->entries)
    entries->items.push_back(Value::tuple(
        {shows_names && is_utf8(entry.name) ? Value::string(entry.name) : unknown_text(),
         Value::boolean(entry.is_folder)}));
  if (!listing->is_complete)
    cut_to_sample(*entries, Value::tuple({unknown_text(), Value::boolean(Truth::Unknown)}));
  return entries;
}

/// Finds the paths below one folder that match the parts of a pattern.
class PathSearch {
 public:
  PathSearch(ProgramFiles& files, std::vector<std::string> parts, bool matches_hidden)
      : files_(files), parts_(std::move(parts)), matches_hidden_(matches_hidden) {}

  /// `prefix` is how the results spell `folder`.
  void search(const std::string& folder, const std::string& prefix, std::size_t part) {
    constexpr int kMaxSearchedFolders = 256;
    const bool is_affordable =
        ++folders_ <= kMaxSearchedFolders && found.size() <= kMaxListedEntries;
    const auto listing = is_affordable && files_.may_read_text(folder)
                             ? files_.system().entries_in(folder, kMaxListedEntries)
                             : std::nullopt;
    is_complete = is_complete && listing && listing->is_complete;
    if (!listing) return;
    const bool is_any_depth = parts_[part] == "**";
    if (is_any_depth) search(folder, prefix, part + 1);
    for (const FileSystem::Entry& entry : listing->entries) {
      if (fnmatch(parts_[part].c_str(), entry.name.c_str(),
                  FNM_NOESCAPE | (matches_hidden_ ? 0 : FNM_PERIOD)) != 0)
        continue;
      const std::string path = folder + "/" + entry.name;
      // Whether `**` follows a link depends on who asks, and on the release of Python.
      if (!is_utf8(entry.name) ||
          (is_any_depth && entry.is_folder && files_.system().real_path(path) != path)) {
        is_complete = false;
      } else if (part + 1 == parts_.size()) {
        found.push_back(prefix + entry.name);
      } else if (entry.is_folder) {
        search(files_.system().real_path(path), prefix + entry.name + "/",
               is_any_depth ? part : part + 1);
      }
    }
  }

  std::vector<std::string> found;
  bool is_complete = true;

 private:
  ProgramFiles& files_;
  std::vector<std::string> parts_;
  bool matches_hidden_;
  int folders_ = 0;
};

/// Takes a folder, the parts of a pattern, and whether a wildcard matches a leading dot.
Value find_paths(Interpreter& in, Arguments& arguments) {
  ProgramFiles& files = program_files(in);
  const Ref<List> given_parts = collect(in, arguments[1]);
  std::vector<std::string> parts;
  for (const Value& part : given_parts->items) parts.push_back(text_of(in, part));
  const bool is_input = !parts.empty() && files.is_launch_input(parts.back());
  const std::optional<std::string> folder =
      is_input ? files.locate(text_of(in, arguments[0])) : untouched_place(in, arguments[0]);
  const auto is_unsearchable = [](const std::string& part) {
    return part.empty() || part == "." || part == ".." || part.find("[^") != std::string::npos;
  };
  const auto* start = unwrapped(arguments[0]).as<Str>();
  if (start != nullptr && !is_input) note_unread_path(in, start->text);
  if (!folder || (!is_input && files.may_have_changed_entries(*folder)) || given_parts->is_open() ||
      parts.empty() || parts.back() == "**" || std::ranges::any_of(parts, is_unsearchable))
    throw CannotTell{};
  PathSearch search(files, parts, flag_of(in, given(arguments, 2)));
  search.search(files.system().real_path(*folder), "", 0);
  // Where nothing matches, the data is probably yet to be fetched.
  if (search.found.empty()) {
    std::string pattern = start != nullptr ? start->text : "";
    for (const std::string& part : parts) pattern += (pattern.ends_with('/') ? "" : "/") + part;
    if (search.is_complete) note_loss(Loss::Kind::MissingFile, pattern);
    throw CannotTell{};
  }
  pay_for(in, std::ssize(search.found));
  std::ranges::sort(search.found);
  const Ref<List> paths = make<List>();
  for (std::string& path : search.found) paths->items.push_back(Value::string(std::move(path)));
  if (!search.is_complete || paths->items.size() > kMaxListedEntries)
    cut_to_sample(*paths, unknown_text());
  return paths;
}

Value in_disk_order(Interpreter& /*in*/, Arguments& arguments) {
  const auto* sorted = arguments[0].as<List>();
  if (sorted == nullptr || sorted->items.size() < 2 || !ListingOrder::reverses_next())
    return arguments[0];
  const Ref<List> reversed = make<List>(Values(sorted->items.rbegin(), sorted->items.rend()));
  reversed->rest = sorted->rest;
  return reversed;
}

Value matches_pattern(Interpreter& in, Arguments& arguments) {
  const std::string& pattern = text_of(in, arguments[1]);
  // C takes a caret as Python takes only an exclamation mark.
  if (pattern.find("[^") != std::string::npos) throw CannotTell{};
  return Value::boolean(fnmatch(pattern.c_str(), text_of(in, arguments[0]).c_str(), FNM_NOESCAPE) ==
                        0);
}

Value kind_of_path(Interpreter& in, Arguments& arguments) {
  const std::optional<std::string> place = untouched_place(in, arguments[0]);
  if (!place) return Value::none();
  return Value::string(program_files(in).kind_of(*place) == FileSystem::Kind::File ? "file"
                                                                                   : "folder");
}

Value expect_file(Interpreter& in, Arguments& arguments) {
  if (!untouched_place(in, arguments[0])) in.note_uncertainty();
  return Value::none();
}

Value size_of_file(Interpreter& in, Arguments& arguments) {
  const std::optional<std::string> place = untouched_place(in, arguments[0]);
  const auto start = place ? program_files(in).system().read(*place, 0, 64) : std::nullopt;
  if (start && !is_lfs_pointer(start->bytes)) return Value::integer(start->file_size);
  mark_undecided(in);
  return Value::integer(Size::unknown());
}

Value names_launch_input(Interpreter& in, Arguments& arguments) {
  const auto* name = unwrapped(arguments[0]).as<Str>();
  return Value::boolean(name != nullptr && program_files(in).is_launch_input(name->text));
}

constexpr NativeFunction kFolderIntrinsics[] = {{"is_launch_input", names_launch_input},
                                                {"list_folder", list_folder},
                                                {"find_paths", find_paths},
                                                {"in_disk_order", in_disk_order},
                                                {"matches_pattern", matches_pattern},
                                                {"kind_of_path", kind_of_path},
                                                {"expect_file", expect_file},
                                                {"file_size", size_of_file}};
const NativeFamily kFolderIntrinsicsFamily("op", kFolderIntrinsics);

}  // namespace
}  // namespace tsensor::builtins
