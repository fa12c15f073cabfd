#include "analyzer/undecided/remedies.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <memory>
#include <utility>

#include "analyzer/inspection/source_tree.hpp"
#include "analyzer/shell_words.hpp"
#include "interpreter/files/file_system.hpp"
#include "interpreter/files/program_files.hpp"

namespace tsensor {
namespace {

/// For all the attempts in one file: about a second.
constexpr std::int64_t kRemedySteps = 2'000'000;
/// What an evaluation costs besides its steps.
constexpr std::int64_t kStepsToStart = 20'000;

/// Packages that are installed under another name than they are imported by.
constexpr std::pair<std::string_view, std::string_view> kDistributionNames[] = {
    {"Bio", "biopython"},
    {"attr", "attrs"},
    {"box", "python-box"},
    {"bs4", "beautifulsoup4"},
    {"clip", "openai-clip"},
    {"dateutil", "python-dateutil"},
    {"dotenv", "python-dotenv"},
    {"faiss", "faiss-cpu"},
    {"haiku", "dm-haiku"},
    {"ignite", "pytorch-ignite"},
    {"imblearn", "imbalanced-learn"},
    {"open_clip", "open_clip_torch"},
    {"orbax", "orbax-checkpoint"},
    {"sonnet", "dm-sonnet"},
    {"tree", "dm-tree"},
    {"umap", "umap-learn"},
    {"whisper", "openai-whisper"}};

std::string distribution_for(const std::string& package) {
  for (const auto& [imported, installed] : kDistributionNames)
    if (imported == package) return std::string(installed);
  return package;
}

Proposal plainly(std::string advice, std::string text) {
  return {.plain = Remedy{std::move(advice), std::move(text)}};
}

/// `--data-dir DATA_DIR` for a flag, `DATA` for a positional argument, `a.b=VALUE` for a key.
std::string usage_of(const std::string& option) {
  if (option.ends_with('=')) return shell_quoted(option + "VALUE");
  std::string value = option.substr(std::min(option.find_first_not_of('-'), option.size()));
  for (char& letter : value) {
    const auto byte = static_cast<unsigned char>(letter);
    letter = std::isalnum(byte) != 0 ? static_cast<char>(std::toupper(byte)) : '_';
  }
  return option.starts_with('-') ? shell_quoted(option) + " " + value : value;
}

/// A folder of the project that has a module or a package of this name; empty if there is none.
std::string folder_offering(FileSystem& files, const std::string& project,
                            const std::string& name) {
  constexpr std::size_t kMostFoldersSearched = 200;
  std::vector<std::string> folders{project};
  for (std::size_t i = 0; i < std::min(folders.size(), kMostFoldersSearched); ++i) {
    std::string folder = folders[i];
    const auto has = [&](const std::string& path) {
      return files.kind_of(fmt::format("{}/{}", folder, path)) == FileSystem::Kind::File;
    };
    if (has("__init__.py") || has("pyvenv.cfg")) continue;
    if (has(name + ".py") || has(name + "/__init__.py")) return folder;
    for (std::string& inner : files.folders_in(folder)) folders.push_back(std::move(inner));
  }
  return {};
}

}  // namespace

std::string Proposer::command(const std::string& options,
                              const std::optional<std::string>& words) const {
  const std::string& path = in_.loaded.main_source->path();
  std::string text(kCheckCommand);
  text += shell_quoted(path.starts_with('-') ? "./" + path : path);
  if (!options.empty()) text += " " + options;
  const std::optional<std::vector<std::string>>& launched = options_.evaluator.launch.arguments;
  if (launched || words) text += " --";
  for (const std::string& word : launched.value_or(std::vector<std::string>()))
    text += " " + shell_quoted(word);
  return words && !words->empty() ? text + " " + *words : text;
}

/// A launch that lacks these is refused. Each is followed by a space.
std::string Proposer::required_words(const std::string& except) const {
  std::string words;
  for (const Loss& loss : trace_.losses())
    if (loss.kind == Loss::Kind::RequiredOption && loss.subject != except)
      words += usage_of(loss.subject) + " ";
  return words;
}

std::vector<Proposal> Proposer::for_package(const std::string& name) const {
  FileSystem& files = in_.loaded.files->system();
  if (const std::string folder = folder_offering(files, in_.loaded.files->project(), name);
      !folder.empty()) {
    const std::string working = files.working_folder() + "/";
    const std::string path = folder.starts_with(working) ? folder.substr(working.size()) : folder;
    return {plainly("the project has one; add its folder",
                    command("--search-path " + shell_quoted(path)))};
  }
  std::vector<Proposal> proposals = {
      plainly("install it", "pip install " + shell_quoted(distribution_for(name)))};
  if (options_.evaluator.installation.folders.empty())
    proposals.insert(proposals.begin(),
                     plainly("no Python environment is in use; name one that has it",
                             command("--python ENVIRONMENT")));
  return proposals;
}

std::vector<Proposal> Proposer::for_file(const std::string& path) const {
  std::vector<Proposal> proposals = {plainly("put the data at", path)};
  const std::pair<std::string, std::string>* chooser = nullptr;
  for (const auto& option : trace_.defaults()) {
    const std::string& text = option.second;
    const bool is_start = text.find_first_not_of("./") != std::string::npos &&
                          option.first.starts_with('-') && path.starts_with(text);
    if (is_start && (chooser == nullptr || text.size() > chooser->second.size())) chooser = &option;
  }
  if (chooser != nullptr)
    proposals.push_back(
        plainly("or say where it is", command("", required_words("") + usage_of(chooser->first))));
  return proposals;
}

Proposal Proposer::for_option(const Loss& loss) const {
  const std::string words = required_words(loss.subject);
  const bool is_required = loss.kind == Loss::Kind::RequiredOption;
  std::string all = is_required ? required_words("") : words;
  if (!is_required) all += loss.subject.empty() ? "ARGUMENTS " : usage_of(loss.subject) + " ";
  all.pop_back();
  Proposal proposal = plainly("check a launch, with your own values", command("", all));
  if (!is_required && words.empty())
    proposal.attempts.push_back(
        {.remedy = {"check a launch, here one that gives no option", command("", "")},
         .is_bare_launch = true});
  return proposal;
}

Proposal Proposer::entry(const Drafts& drafts) const {
  const auto command_for = [this](const std::string& call) {
    return command("--entry " + shell_quoted(call));
  };
  Proposal proposal = plainly(drafts.blank.find('<') == std::string::npos
                                  ? "give it an entry"
                                  : "give it an entry, with the blanks filled in",
                              command_for(drafts.blank));
  for (const std::string& call : drafts.complete)
    proposal.attempts.push_back(
        {{call == drafts.blank ? "give it an entry" : "give it an entry, with your own sizes",
          command_for(call)},
         call});
  return proposal;
}

std::vector<Proposal> Proposer::for_function(const Loss& loss) const {
  std::vector<Proposal> proposals;
  if (const auto drafts = loss.kind == Loss::Kind::Uncalled ? entries_for(in_, loss) : std::nullopt)
    proposals.push_back(entry(*drafts));
  for (std::size_t i = 0; i < loss.required.size(); ++i) {
    const Parameter& parameter = loss.code->parameters[i];
    const Shape& required = loss.required[i];
    if (required.listed() == 0 || parameter.default_value != nullptr) continue;
    proposals.push_back(
        plainly(proposals.empty() ? "annotate its parameter" : "or annotate its parameter",
                fmt::format("{}: {}", parameter.name.text(),
                            annotations_for(required, framework_of(in_, loss.layer)).blank)));
    break;
  }
  return proposals;
}

std::optional<Proposal> Proposer::annotation(const LostTensor& tensor) const {
  const Framework framework = framework_of(in_, tensor.network);
  const std::optional<Declaration> declaration = declaration_before(tensor.use, framework);
  if (!declaration) return std::nullopt;
  const std::string advice =
      fmt::format("declare the shape of {}, with your own sizes, before {}", declaration->variable,
                  line_text(declaration->statement, ""));
  const Drafts drafts = annotations_for(tensor.required, framework);
  Proposal proposal = plainly(advice, declaration->text(drafts.blank));
  for (const std::string& draft : tensor.network != nullptr ? drafts.complete : Drafts().complete)
    proposal.attempts.push_back(
        {.remedy = {advice, declaration->text(draft)}, .edit = declaration->edit(draft)});
  return proposal;
}

std::vector<Proposal> Proposer::for_loss(const Loss& loss,
                                         const std::optional<LostTensor>& tensor) const {
  std::vector<Proposal> proposals;
  switch (loss.kind) {
    case Loss::Kind::MissingPackage:
      proposals = for_package(loss.subject);
      break;
    case Loss::Kind::MissingFile:
      proposals = for_file(loss.subject);
      break;
    case Loss::Kind::PrivateFile: {
      const bool is_folder = in_.loaded.files->kind_of(loss.subject) == FileSystem::Kind::Folder;
      const std::string folder = is_folder ? loss.subject : folder_of(loss.subject);
      proposals = {plainly("let it be read", command("--data-path " + shell_quoted(folder)))};
      break;
    }
    case Loss::Kind::Checkpoint:
      proposals = {plainly("fetch its configuration",
                           fmt::format("hf download {} config.json", shell_quoted(loss.subject)))};
      break;
    case Loss::Kind::Option:
    case Loss::Kind::RequiredOption:
      proposals = {for_option(loss)};
      break;
    case Loss::Kind::Variable:
      proposals = {
          plainly("give its value", command("--env " + shell_quoted(loss.subject + "=VALUE")))};
      break;
    case Loss::Kind::Uncalled:
    case Loss::Kind::Rerun:
      return for_function(loss);
    default:
      break;
  }
  if (std::optional<Proposal> declared = tensor ? annotation(*tensor) : std::nullopt) {
    const std::string lead = proposals.empty() ? "" : "or ";
    declared->plain->advice.insert(0, lead);
    for (TrialRemedy& attempt : declared->attempts) attempt.remedy.advice.insert(0, lead);
    proposals.push_back(std::move(*declared));
  }
  return proposals;
}

std::vector<Proposal> Proposer::for_idle(const NetworkLog::Network& network,
                                         const Shape& required) const {
  for (const Namespace::Entry& global : in_.loaded.main->attributes.entries()) {
    const auto* layer = global.value.as<Instance>();
    if (layer != nullptr && layer->type.get() == network.type.get() &&
        (NetworkLog::is_users(*layer->type) || layer->built_at.node == network.place.node))
      return {entry(calls_of_layer(std::string(global.name.text()), required,
                                   framework_of(in_, network.type.get())))};
  }
  return {};
}

RemedyTrials::RemedyTrials(SharedSource file, CheckOptions options, const Report& report)
    : file_(std::move(file)),
      options_(std::move(options)),
      report_(report),
      steps_left_(std::min(kRemedySteps, options_.most_steps_advised)) {
  options_.extra_codes.clear();
}

std::optional<Remedy> RemedyTrials::choose(const Proposal& proposal,
                                           const std::vector<std::string>& networks) {
  std::optional<Remedy> chosen = proposal.plain;
  std::optional<int> fewest;
  for (const TrialRemedy& each : proposal.attempts) {
    if (steps_left_ < report_.steps + kStepsToStart) break;
    const std::optional<int> undecided = attempt(each, networks);
    if (!undecided || (fewest && *fewest <= *undecided)) continue;
    fewest = undecided;
    chosen = each.remedy;
    // A wrong size fails beside numbers, but beside a named batch it may only be undecided.
    if (!each.edit || *undecided == 0) break;
  }
  return chosen;
}

std::optional<int> RemedyTrials::attempt(const TrialRemedy& attempt,
                                         const std::vector<std::string>& networks) {
  CheckOptions options = options_;
  if (!attempt.entry.empty())
    options.entries.push_back(std::make_shared<const SourceFile>("<remedy>", attempt.entry));
  if (attempt.is_bare_launch) options.evaluator.launch.arguments.emplace();
  const Report tried = evaluate(file_, options, {.replacement = attempt.edit});
  steps_left_ -= tried.steps + kStepsToStart;
  const auto count_blocked = [&](const Report& report) {
    return std::ranges::count_if(report.unseen.networks, [&](const UncheckedNetwork& network) {
      return std::ranges::count(networks, network.name) != 0;
    });
  };
  const bool gains = networks.empty() ? tried.tally.undecided() < report_.tally.undecided()
                                      : count_blocked(tried) < count_blocked(report_);
  if (!gains ||
      count_of(tried.diagnostics, Severity::Error) > count_of(report_.diagnostics, Severity::Error))
    return std::nullopt;
  return tried.tally.undecided();
}

}  // namespace tsensor
