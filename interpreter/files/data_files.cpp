#include "interpreter/files/data_files.hpp"

#include <utf8proc.h>

#include <algorithm>

#include "interpreter/files/program_files.hpp"
#include "interpreter/paths/sites.hpp"
#include "interpreter/paths/totals.hpp"
#include "interpreter/python/builtins/support.hpp"
#include "interpreter/values/losses.hpp"
#include "runtime/call.hpp"

namespace tsensor {
namespace {

constexpr std::string_view kUsualKeyWords =
    "weight bias running_mean running_var num_batches_tracked module _orig_mod model state_dict "
    "layers norm norm1 norm2 norm3 linear1 linear2 encoder decoder self_attn multihead_attn "
    "in_proj_weight in_proj_bias out_proj weight_ih weight_hh bias_ih bias_hh weight_ih_l0 "
    "weight_hh_l0 bias_ih_l0 bias_hh_l0 weight_ih_l1 weight_hh_l1 bias_ih_l1 bias_hh_l1 arr_0 "
    "arr_1";

void add_words(std::string_view text, std::unordered_set<std::string_view>& words) {
  const auto is_in_word = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  for (const auto* at = text.begin(); at != text.end();) {
    const auto* start = std::find_if(at, text.end(), is_in_word);
    at = std::find_if_not(start, text.end(), is_in_word);
    words.emplace(start, at);
  }
}

}  // namespace

bool may_show_key(Interpreter& in, DataFile& file, std::string_view key) {
  constexpr std::size_t kMostDigits = 2, kMostParts = 12;
  if (file.shows_content) return true;
  if (!file.known_words) {
    add_words(kUsualKeyWords, file.known_words.emplace());
    for (const SharedSource& source : in.sources) add_words(source->text(), *file.known_words);
  }
  if (std::ranges::count(key, '.') >= std::ptrdiff_t{kMostParts}) return false;
  for (std::size_t start = 0; start < key.size();) {
    const std::string_view part = key.substr(start, key.find('.', start) - start);
    const bool is_number = part.find_first_not_of("0123456789") == std::string_view::npos;
    if (is_number ? part.size() > kMostDigits : !file.known_words->contains(part)) return false;
    start += part.size() + 1;
  }
  return true;
}

DType numeric_dtype(std::string_view name) {
  const DType dtype = parse_dtype(name).value_or(DType::Unknown);
  return dtype != DType::String ? dtype : DType::Unknown;
}

Tensor described_tensor(const std::vector<std::int64_t>& sizes, DType dtype, Library library,
                        std::int64_t bytes) {
  require_well_formed(sizes.size() <= kMaxRank &&
                      std::ranges::none_of(sizes, [](auto n) { return n < 0; }));
  Tensor tensor{.shape = Shape::of(sizes), .dtype = dtype, .library = library};
  const auto width = static_cast<std::int64_t>(dtype != DType::Unknown ? item_size(dtype) : 0);
  require_well_formed(less_equal(tensor.shape.element_count() * width, bytes) == Truth::Yes &&
                      tensor.shape.element_count().is_number());
  return tensor;
}

Size traced_size(Interpreter& in, const DataFile& file, Size size, std::string_view key) {
  const Place place = in.options.traces ? user_place(in) : Place();
  if (place.file == nullptr) return size;
  return size.with_origin(
      in.observer.origin_outside(place, size, {.path = file.path, .label = std::string(key)}));
}

Value traced_tensor(Interpreter& in, const DataFile& file, Tensor tensor, std::string_view key) {
  if (in.options.traces) {
    const std::string label =
        fmt::format("{} of shape {}", key.empty() ? "an array" : key, tensor.shape);
    for (Size& size : tensor.shape.sizes) size = traced_size(in, file, size, label);
  }
  return tensor_value(std::move(tensor));
}

bool is_utf8(std::string_view bytes) {
  return utf8proc_decompose(reinterpret_cast<const utf8proc_uint8_t*>(bytes.data()),
                            std::ssize(bytes), nullptr, 0, {}) >= 0;
}

bool is_lfs_pointer(std::string_view start) {
  return start.starts_with("version https://git-lfs.");
}

void note_unread_path(Interpreter& in, const std::string& path) {
  if (LossTrace::current() == nullptr) return;
  ProgramFiles& files = program_files(in);
  const std::optional<std::string> found = files.locate(path);
  if (files.written_to(path).is_bound()) {
    note_loss(Loss::Kind::WrittenFile, path);
  } else if (!found) {
    note_loss(Loss::Kind::MissingFile, path);
  } else if (!files.may_read_text(*found)) {
    note_loss(Loss::Kind::PrivateFile, *found);
  }
}

Value read_data_file(Interpreter& in, const Arguments& arguments, DataReader read) {
  const std::string& path = builtins::text_of(in, arguments[0]);
  ProgramFiles& files = program_files(in);
  FileSystem& system = files.system();
  if (files.written_to(path).is_bound()) {
    note_loss(Loss::Kind::WrittenFile, path);
    throw CannotTell{};
  }
  const std::optional<std::string> found = files.locate(path);
  const auto start = found ? system.read(*found, 0, 0) : std::nullopt;
  if (!found || !start) {
    note_unread_path(in, path);
    note_unmodelled(in, fmt::format("the file {}", path));
    throw CannotTell{};
  }
  const auto fetch = [&in, &system, place = *found](std::int64_t offset, std::int64_t size) {
    constexpr std::int64_t kBlockBytes = 4096;
    work::count(std::min(size, kBlockBytes));
    in.budget.data_bytes += size;
    if (in.budget.data_bytes > budget::kDataBytes && size > kBlockBytes && !in.is_dynamic())
      throw MalformedFile{"was not read: the budget of bytes from data files ran out", false};
    return system.read(place, offset, size).value_or(FileSystem::Excerpt()).bytes;
  };
  DataFile file{{start->file_size, fetch}, *found, files.may_read_text(*found)};
  try {
    if (is_lfs_pointer(file.bytes.peek(64)))
      throw MalformedFile{"is only a Git LFS pointer; `git lfs pull` fetches it"};
    return read(in, file, arguments);
  } catch (const MalformedFile& malformed) {
    // The file may be replaced before the program runs, so only a run fails on it.
    if (in.options.is_running && malformed.is_broken)
      throw OpFailure{Fault::InvalidArgument, fmt::format("{} {}", path, malformed.reason),
                      std::nullopt, "ValueError"};
    note_abandoned(in, fmt::format("the file {} {}", path, malformed.reason));
    throw CannotTell{};
  }
}

}  // namespace tsensor
