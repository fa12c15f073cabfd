#include "cli/repl/line_editor.hpp"

#include <fmt/core.h>
#include <histedit.h>
#include <sys/stat.h>

#include <algorithm>
#include <clocale>
#include <cstdlib>
#include <memory>
#include <utility>

#include "cli/output/terminal.hpp"
#include "cli/project/files.hpp"
#include "cli/project/writing.hpp"
#include "cli/repl/completion.hpp"
#include "cli/strings.hpp"

namespace tsensor {
namespace {

constexpr int kHistoryLines = 1000;
constexpr std::size_t kMostChoicesListed = 120;
constexpr std::size_t kListWidth = 80;

/// Makes the folders too. Empty if the user has no home.
std::string history_path() {
  const char* state = std::getenv("XDG_STATE_HOME");
  const char* home = std::getenv("HOME");
  const bool has_state = state != nullptr && *state == '/';
  if (!has_state && home == nullptr) return "";
  std::string path = has_state ? join_path(state, "tsensor/history")
                               : join_path(home, ".local/state/tsensor/history");
  for (std::size_t end = path.find('/', 1); end != path.npos; end = path.find('/', end + 1)) {
    mkdir(path.substr(0, end).c_str(), S_IRWXU);
  }
  return path;
}

void load_history(History* lines, const std::string& path) {
  HistEvent event{};
  history(lines, &event, H_SETSIZE, kHistoryLines);
  history(lines, &event, H_SETUNIQUE, 1);
  history(lines, &event, H_LOAD, path.c_str());
}

std::string in_columns(const std::vector<std::string>& words) {
  const std::size_t width = std::ranges::max(words, {}, &std::string::size).size() + 2;
  const std::size_t columns = std::max<std::size_t>(kListWidth / width, 1);
  std::string out;
  for (std::size_t i = 0; i < std::min(words.size(), kMostChoicesListed); ++i) {
    out += fmt::format("{}{:<{}}", i % columns == 0 ? "\n" : "", printable(words[i]), width);
  }
  if (words.size() > kMostChoicesListed) {
    out += fmt::format("\n... and {} more", words.size() - kMostChoicesListed);
  }
  return out + "\n";
}

}  // namespace

LineEditor::LineEditor(Completer completer)
    : completer_(std::move(completer)), history_path_(history_path()), history_(history_init()) {
  // libedit drops what the locale cannot decode, and source is UTF-8 in any locale.
  if (std::setlocale(LC_CTYPE, "C.UTF-8") == nullptr) std::setlocale(LC_CTYPE, "");
  {
    const UpdateLock lock(history_path_);
    load_history(history_, history_path_);
  }

  editor_ = el_init("tsensor", stdin, stdout, stderr);
  el_set(editor_, EL_CLIENTDATA, this);
  el_set(editor_, EL_EDITOR, "emacs");
  el_set(editor_, EL_SIGNAL, 1);
  el_set(editor_, EL_HIST, history, history_);
  el_set(
      editor_, EL_PROMPT, +[](EditLine* editor) { return of(editor).prompt_.data(); });
  // el_set would copy the two strings and never free them.
  el_wset(
      editor_, EL_ADDFN, L"complete", L"Complete a name",
      +[](EditLine* editor, int /*key*/) { return of(editor).complete(); });
  el_set(editor_, EL_BIND, "^I", "complete", nullptr);
  el_set(editor_, EL_BIND, "^R", "em-inc-search-prev", nullptr);
  el_set(editor_, EL_BIND, "^W", "ed-delete-prev-word", nullptr);
  el_set(editor_, EL_BIND, "\\e[3~", "ed-delete-next-char", nullptr);
  el_source(editor_, nullptr);
}

LineEditor::~LineEditor() {
  el_end(editor_);
  history_end(history_);
}

std::optional<std::string> LineEditor::read(std::string prompt) {
  prompt_ = std::move(prompt);
  // libedit would show the prompt first, and a Ctrl-D typed right then would be lost.
  el_set(editor_, EL_PREP_TERM, 1);
  int count = 0;
  const char* const text = el_gets(editor_, &count);
  if (text == nullptr || count <= 0) return std::nullopt;
  std::string line = text;
  if (line.ends_with('\n')) line.pop_back();
  if (!trimmed(line).empty()) remember(line);
  return line;
}

LineEditor& LineEditor::of(EditLine* editor) {
  void* self = nullptr;
  el_get(editor, EL_CLIENTDATA, &self);
  return *static_cast<LineEditor*>(self);
}

unsigned char LineEditor::complete() {
  const LineInfo* const info = el_line(editor_);
  const std::string line(info->buffer, info->cursor);
  if (trimmed(line).empty() || has_waiting_input()) {
    el_insertstr(editor_, "    ");
    return CC_REFRESH;
  }
  const std::vector<std::string> choices = completer_(line);
  if (choices.empty()) return CC_ERROR;
  // The choices are sorted, so what the first and the last share, all do.
  const std::string& first = choices.front();
  const auto shared = std::ranges::mismatch(first, choices.back()).in1;
  const std::string addition(first.begin() + trailing_name(line).size(), shared);
  if (!addition.empty()) el_insertstr(editor_, addition.c_str());
  if (!addition.empty() || choices.size() == 1) return CC_REFRESH;
  write(stdout, in_columns(choices));
  return CC_REDISPLAY;
}

void LineEditor::remember(const std::string& line) {
  HistEvent event{};
  history(history_, &event, H_ENTER, line.c_str());
  // Other prompts add to the file too, so the line joins what is there now.
  const UpdateLock lock(history_path_);
  const std::unique_ptr<History, decltype(&history_end)> saved(history_init(), history_end);
  load_history(saved.get(), history_path_);
  history(saved.get(), &event, H_ENTER, line.c_str());
  // A history that cannot be saved is no reason to stop.
  history(saved.get(), &event, H_SAVE, history_path_.c_str());
}

}  // namespace tsensor
