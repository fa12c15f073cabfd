#include "interpreter/modules/installed.hpp"

#include <algorithm>
#include <cctype>

#include "interpreter/modules/loader.hpp"
#include "interpreter/modules/modules.hpp"
#include "interpreter/modules/overlays.hpp"
#include "interpreter/modules/standard_modules.hpp"
#include "interpreter/python/builtins/support.hpp"
#include "interpreter/python/unknowns.hpp"
#include "interpreter/syntax/top_names.hpp"

namespace tsensor {
namespace {

constexpr std::int64_t kMostSourceBytes = 4'000'000;
constexpr std::size_t kMostSubmodules = 5'000;
/// The headers of `METADATA` come before its description.
constexpr std::int64_t kMetadataBytes = 64'000;
/// `RECORD` takes about 100 bytes for each file, compiled ones included.
constexpr std::int64_t kSmallRecordBytes = 4'000;
constexpr std::string_view kNetworkLibraries[] = {"torch", "jax",  "tensorflow",
                                                  "keras", "flax", "einops"};

std::string installed_text(Interpreter& in, const std::string& file, std::int64_t most) {
  auto excerpt = program_files(in).system().read(file, 0, most);
  return excerpt ? std::move(excerpt->bytes) : "";
}

/// As the names of distributions are compared.
std::string normalised_distribution(std::string name) {
  for (char& c : name)
    c = c == '-' || c == '.' ? '_' : static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return name;
}

bool mentions_word(std::string_view text, std::string_view word) {
  const auto is_in_word = [&text](std::size_t at) {
    return at < text.size() &&
           (std::isalnum(static_cast<unsigned char>(text[at])) != 0 || text[at] == '_');
  };
  for (std::size_t at = 0; (at = text.find(word, at)) != std::string::npos; ++at)
    if (!is_in_word(at - 1) && !is_in_word(at + word.size())) return true;
  return false;
}

std::vector<std::string> site_folders(const Interpreter& in) {
  std::vector<std::string> folders;
  std::ranges::copy_if(in.options.search_paths, std::back_inserter(folders), is_site_packages);
  if (const std::string& package = in.loaded.files->top_package(); !package.empty())
    if (std::string around = folder_of(package); is_site_packages(around))
      folders.push_back(std::move(around));
  std::ranges::copy(in.options.installation.folders, std::back_inserter(folders));
  return folders;
}

const Distribution* distribution_named(Interpreter& in, const std::string& name) {
  constexpr std::string_view kSuffix = ".dist-info";
  auto& distributions = loader(in).distributions;
  if (!distributions) {
    distributions.emplace();
    for (const std::string& site : site_folders(in)) {
      for (std::string& folder : program_files(in).system().folders_in(site)) {
        const std::string stem = last_name_of(folder);
        const std::size_t dash = stem.find('-');
        if (!stem.ends_with(kSuffix) || dash >= stem.size() - kSuffix.size()) continue;
        distributions->try_emplace(
            normalised_distribution(stem.substr(0, dash)),
            Distribution{stem.substr(dash + 1, stem.size() - kSuffix.size() - dash - 1),
                         std::move(folder)});
      }
    }
  }
  const auto found = distributions->find(normalised_distribution(name));
  return found != distributions->end() ? &found->second : nullptr;
}

Value installed_version(Interpreter& in, Arguments& arguments) {
  const Distribution* found = distribution_named(in, builtins::text_of(in, arguments[0]));
  return found != nullptr ? Value::string(found->version) : Value::none();
}

Value is_importable(Interpreter& in, Arguments& arguments) {
  if (site_folders(in).empty()) return Value::boolean(Truth::Unknown);
  const std::string& name = builtins::text_of(in, arguments[0]);
  return Value::boolean(distribution_named(in, name) != nullptr ||
                        loader(in).resolver().find_installed(name).is_found());
}

/// The modules of an installed package, or those whose source holds some text.
Value submodules(Interpreter& in, Arguments& arguments) {
  const auto* package = arguments[0].as<Module>();
  if (package == nullptr || !package->is_installed) return Value::unknown();
  const Value* wanted = builtins::given(arguments, 1);
  const std::string folder = folder_of(package->file);
  Values names;
  const auto listing = program_files(in).system().entries_in(folder, kMostSubmodules);
  if (!listing || !listing->is_complete) return Value::unknown();
  for (const auto& [entry, is_folder] : listing->entries) {
    const bool is_file = entry.ends_with(".py");
    if (wanted != nullptr &&
        (!is_file || installed_text(in, fmt::format("{}/{}", folder, entry), kMostSourceBytes)
                             .find(builtins::text_of(in, *wanted)) == std::string::npos))
      continue;
    if (!entry.starts_with("__") && (is_file || is_folder))
      names.push_back(Value::string(entry.substr(0, entry.rfind('.'))));
  }
  return Value::list(std::move(names));
}

/// The text of a file of a model in the Hugging Face cache, or None.
Value hub_file(Interpreter& in, Arguments& arguments) {
  constexpr std::int64_t kMostBytes = 2'000'000;
  const std::string& cache = in.options.installation.hub_cache;
  const Value* asked = builtins::given(arguments, 2);
  std::string revision = asked != nullptr ? builtins::text_of(in, *asked) : "main";
  std::string repository = "models/" + builtins::text_of(in, arguments[0]);
  for (std::size_t slash = 0; (slash = repository.find('/')) != std::string::npos;)
    repository.replace(slash, 1, "--");
  const std::string root = fmt::format("{}/{}", cache, repository);
  FileSystem& system = program_files(in).system();
  // Beside the models lies the user's token.
  const auto read = [&](const std::string& path) {
    const bool is_inside = !cache.empty() && folder_holds(system.real_path(root),
                                                          system.real_path(path_from(root, path)));
    return is_inside ? installed_text(in, path_from(root, path), kMostBytes) : "";
  };
  if (std::string commit = read("refs/" + revision); !commit.empty())
    revision = commit.substr(0, commit.find_first_of(" \r\n"));
  std::string text =
      read(fmt::format("snapshots/{}/{}", revision, builtins::text_of(in, arguments[1])));
  return text.empty() ? Value::none() : Value::string(std::move(text));
}

Value is_in_package(Interpreter& in, Arguments& /*arguments*/) {
  const Activation* act = in.activation;
  while (act != nullptr && act->is_model) act = act->caller;
  return Value::boolean(act != nullptr && act->is_library);
}

constexpr NativeFunction kInstalledIntrinsics[] = {{"is_in_package", is_in_package},
                                                   {"installed_version", installed_version},
                                                   {"is_importable", is_importable},
                                                   {"submodules", submodules},
                                                   {"hub_file", hub_file}};
const NativeFamily kInstalledIntrinsicsFamily("op", kInstalledIntrinsics);

}  // namespace

bool is_site_packages(const std::string& folder) {
  return folder.ends_with("/site-packages") || folder.ends_with("/dist-packages");
}

bool is_installed_file(Interpreter& in, const std::string& file) {
  if (!file.starts_with('/'))
    return is_installed_file(in, path_from(program_files(in).system().working_folder(), file));
  if (file.find("/site-packages/") != std::string::npos ||
      file.find("/dist-packages/") != std::string::npos)
    return true;
  const Installation& installation = in.options.installation;
  const auto holds = [&file](const std::string& folder) { return folder_holds(folder, file); };
  const auto maps = [&file](const auto& editable) { return file.starts_with(editable.second); };
  return (std::ranges::any_of(installation.leading_folders, holds) ||
          std::ranges::any_of(installation.folders, holds) ||
          std::ranges::any_of(installation.editables, maps)) &&
         !program_files(in).may_import(file);
}

bool may_read_installed(Interpreter& in, const std::string& file) {
  const std::string real = program_files(in).system().real_path(file);
  return real.ends_with(".py") && (real == file || is_installed_file(in, real));
}

bool is_worth_reading(Interpreter& in, const std::string& package) {
  if (only_reads(package)) return false;
  const Distribution* found = has_overlays(package) ? nullptr : distribution_named(in, package);
  if (found == nullptr) return true;
  const auto record = program_files(in).system().read(found->folder + "/RECORD", 0, 0);
  if (!record || record->file_size < kSmallRecordBytes) return true;
  const std::string metadata = installed_text(in, found->folder + "/METADATA", kMetadataBytes);
  return std::ranges::any_of(kNetworkLibraries, [&](std::string_view library) {
    return metadata.find(fmt::format("\nRequires-Dist: {}", library)) != std::string::npos;
  });
}

bool may_give(Interpreter& in, const Module& module, Name name) {
  ProgramFiles& files = program_files(in);
  if (module.overlay) return true;
  if (module.is_installed) {
    // An installed package has hundreds of modules that are never parsed.
    const std::string text = installed_text(in, module.file, kMostSourceBytes);
    return mentions_word(text, name.text()) || text.find("import *") != std::string::npos;
  }
  const auto [entry, is_new] = in.loaded.unrun_sources.try_emplace(&module);
  if (is_new && files.may_import(module.file)) entry->second = files.system().source(module.file);
  if (!entry->second) return true;
  const TopNames& names = entry->second->top_names();
  if (names.listed) return names.listed->contains(name);
  // As with a star import of unknown names, few builtins are taken to be at risk.
  return names.bound.contains(name) ||
         (names.may_bind_more && (std::ranges::count(kShadowedBuiltins, name.text()) > 0 ||
                                  !exported_builtin(in, name).is_bound()));
}

}  // namespace tsensor
