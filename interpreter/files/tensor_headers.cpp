// The shapes in `.npy` and safetensors files. A file that is missing gives Unknown.
#include <algorithm>
#include <charconv>
#include <nlohmann/json.hpp>

#include "interpreter/files/program_files.hpp"
#include "interpreter/paths/sites.hpp"
#include "interpreter/python/builtins/support.hpp"
#include "runtime/failure.hpp"

namespace tsensor::builtins {
namespace {

constexpr std::int64_t kMaxHeaderBytes = std::int64_t{16} << 20U;

/// Thrown for a file that is not what its header says.
struct Malformed {};

void require(bool is_well_formed) {
  if (!is_well_formed) throw Malformed{};
}

class File {
 public:
  File(Interpreter& in, const std::string& path) : system_(program_files(in).system()) {
    ProgramFiles& files = program_files(in);
    const auto found = files.written_to(path).is_bound() ? std::nullopt : files.locate(path);
    const auto start = found ? system_.read(*found, 0, 0) : std::nullopt;
    if (!found || !start) throw CannotTell{};
    path_ = *found;
    size_ = start->file_size;
  }

  std::int64_t left() const { return size_ - offset_; }
  std::string read(std::int64_t size) {
    require(size >= 0 && size <= std::min(left(), kMaxHeaderBytes));
    std::string bytes = system_.read(path_, offset_, size).value_or(FileSystem::Excerpt()).bytes;
    require(std::ssize(bytes) == size);
    offset_ += size;
    return bytes;
  }
  std::int64_t read_little_endian(int size) {
    std::uint64_t number = 0;
    const std::string bytes = read(size);
    for (int i = size - 1; i >= 0; --i) number = number << 8U | static_cast<std::uint8_t>(bytes[i]);
    return static_cast<std::int64_t>(number);
  }

 private:
  FileSystem& system_;
  std::string path_;
  std::int64_t size_ = 0;
  std::int64_t offset_ = 0;
};

/// A tensor without data, whose elements have to fit in `bytes`.
Tensor described(const std::vector<std::int64_t>& sizes, DType dtype, Library library,
                 std::int64_t bytes) {
  require(sizes.size() <= kMaxRank && std::ranges::none_of(sizes, [](auto n) { return n < 0; }));
  Tensor tensor{.shape = Shape::of(sizes), .dtype = dtype, .library = library};
  const auto width = static_cast<std::int64_t>(dtype != DType::Unknown ? item_size(dtype) : 0);
  require(less_equal(tensor.shape.element_count() * width, bytes) == Truth::Yes &&
          tensor.shape.element_count().is_number());
  return tensor;
}

/// What follows `'key':` in the header's dict.
std::string_view npy_field(std::string_view header, std::string_view key) {
  const std::size_t at = header.find("'" + std::string(key) + "':");
  require(at != std::string_view::npos);
  header.remove_prefix(at + key.size() + 3);
  return header.substr(std::min(header.find_first_not_of(' '), header.size()));
}

std::vector<std::int64_t> npy_sizes(std::string_view text) {
  require(text.starts_with('(') && text.find(')') != std::string_view::npos);
  std::vector<std::int64_t> sizes;
  for (text.remove_prefix(1);;) {
    text.remove_prefix(text.find_first_not_of(", "));
    if (text.front() == ')') return sizes;
    const auto parsed = std::from_chars(text.begin(), text.end(), sizes.emplace_back());
    require(parsed.ec == std::errc());
    text = {parsed.ptr, text.end()};
  }
}

Value read_npy(Interpreter& in, Arguments& arguments) {
  File file(in, text_of(in, arguments[0]));
  // `np.load` reads archives and pickles too.
  if (file.read(6) != "\x93NUMPY") throw CannotTell{};
  const bool is_first_version = file.read(2)[0] == 1;
  const std::string header = file.read(file.read_little_endian(is_first_version ? 2 : 4));
  const std::string_view type = npy_field(header, "descr");
  if (!type.starts_with('\'')) throw CannotTell{};
  DType dtype = parse_dtype(type.substr(1, type.find('\'', 1) - 1)).value_or(DType::Unknown);
  if (dtype == DType::String) dtype = DType::Unknown;
  Tensor tensor =
      described(npy_sizes(npy_field(header, "shape")), dtype, Library::NumPy, file.left());
  tensor.exact_strides = npy_field(header, "fortran_order").starts_with("False");
  return tensor_value(std::move(tensor));
}

DType safetensors_dtype(std::string_view name) {
  constexpr std::pair<std::string_view, DType> kNames[] = {
      {"BOOL", DType::Bool},   {"U8", DType::UInt8},    {"U16", DType::UInt16},
      {"U32", DType::UInt32},  {"U64", DType::UInt64},  {"I8", DType::Int8},
      {"I16", DType::Int16},   {"I32", DType::Int32},   {"I64", DType::Int64},
      {"F16", DType::Float16}, {"F32", DType::Float32}, {"BF16", DType::BFloat16},
      {"F64", DType::Float64}};
  for (const auto& [spelling, dtype] : kNames)
    if (spelling == name) return dtype;
  return DType::Unknown;
}

/// A dict of tensors, of the library that the second argument names.
Value read_safetensors(Interpreter& in, Arguments& arguments) {
  const Library library = text_of(in, arguments[1]) == "torch" ? Library::Torch : Library::NumPy;
  File file(in, text_of(in, arguments[0]));
  const auto header = nlohmann::json::parse(file.read(file.read_little_endian(8)), nullptr, false);
  require(header.is_object());
  const Ref<Dict> tensors = make<Dict>();
  try {
    for (const auto& [name, entry] : header.items()) {
      if (name == "__metadata__") continue;
      const DType dtype = safetensors_dtype(entry.at("dtype").get<std::string>());
      const auto sizes = entry.at("shape").get<std::vector<std::int64_t>>();
      tensors->set(Value::string(name),
                   tensor_value(described(sizes, dtype, library, file.left())));
    }
  } catch (const nlohmann::json::exception&) {
    throw Malformed{};
  }
  return tensors;
}

/// The file may be replaced before the program runs, so only a run fails on it.
template <Value (*kRead)(Interpreter&, Arguments&)>
Value reading(Interpreter& in, Arguments& arguments) {
  try {
    return kRead(in, arguments);
  } catch (const Malformed&) {
    const std::string& path = text_of(in, arguments[0]);
    if (in.options.is_running)
      throw OpFailure{Fault::InvalidArgument,
                      fmt::format("{} is cut short, or its header does not describe it", path),
                      std::nullopt, "ValueError"};
    note_unmodelled(in, fmt::format("the malformed file {}", path));
    throw CannotTell{};
  }
}

constexpr NativeFunction kTensorFilesFunctions[] = {
    {"read_npy", reading<read_npy>}, {"read_safetensors", reading<read_safetensors>}};
const NativeFamily kTensorFilesFamily("op", kTensorFilesFunctions);

}  // namespace
}  // namespace tsensor::builtins
