#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

struct editline;
struct history;

namespace tsensor {

/// Reads lines from the terminal, with editing, completion and a history that persists.
class LineEditor {
 public:
  /// Gives the ways to finish the name that a line ends with.
  using Completer = std::function<std::vector<std::string>(std::string_view line)>;

  explicit LineEditor(Completer completer);
  LineEditor(const LineEditor&) = delete;
  LineEditor& operator=(const LineEditor&) = delete;
  ~LineEditor();

  /// Empty at the end of input, and when a signal interrupts the wait.
  std::optional<std::string> read(std::string prompt);

 private:
  static LineEditor& of(editline* editor);
  unsigned char complete();
  void remember(const std::string& line);

  Completer completer_;
  std::string prompt_;
  std::string history_path_;
  editline* editor_;
  struct history* history_;
};

}  // namespace tsensor
