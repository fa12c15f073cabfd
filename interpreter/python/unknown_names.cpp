// What the resolved name of something that is not modelled tells about it.
#include <algorithm>

#include "interpreter/python/unknowns.hpp"

namespace tsensor {
namespace {

/// Packages and functions that only read what they are given. Each stands for all below it, and for
/// the objects that they return.
constexpr std::string_view kReadOnlyNames[] = {"IPython.display",
                                               "PIL",
                                               "absl.logging",
                                               "clearml",
                                               "colorama",
                                               "comet_ml",
                                               "csv",
                                               "cv2.imshow",
                                               "cv2.imwrite",
                                               "datetime",
                                               "glob",
                                               "graphviz",
                                               "hashlib",
                                               "imageio",
                                               "joblib.dump",
                                               "json",
                                               "loguru",
                                               "logging",
                                               "matplotlib",
                                               "mlflow",
                                               "mpl_toolkits",
                                               "neptune",
                                               "os",
                                               "pandas",
                                               "pathlib",
                                               "pickle",
                                               "platform",
                                               "plotly",
                                               "pprint",
                                               "pylab",
                                               "re",
                                               "regex",
                                               "rich",
                                               "scipy.io",
                                               "scipy.stats",
                                               "seaborn",
                                               "shutil",
                                               "sklearn.inspection",
                                               "sklearn.metrics",
                                               "sklearn.tree.export_graphviz",
                                               "sklearn.tree.export_text",
                                               "sklearn.tree.plot_tree",
                                               "soundfile",
                                               "subprocess",
                                               "sys",
                                               "tabulate",
                                               "tempfile",
                                               "tensorboardX",
                                               "tensorflow.summary",
                                               "termcolor",
                                               "textwrap",
                                               "time",
                                               "torch.utils.tensorboard",
                                               "torchinfo",
                                               "torchsummary",
                                               "torchvision.utils",
                                               "torchviz",
                                               "traceback",
                                               "visdom",
                                               "wandb",
                                               "warnings",
                                               "yaml"};

constexpr std::string_view kExcusingDecorators[] = {"pytest.mark.skip",
                                                    "pytest.mark.skipif",
                                                    "pytest.mark.xfail",
                                                    "unittest.expectedFailure",
                                                    "unittest.skip",
                                                    "unittest.skipIf",
                                                    "unittest.skipUnless",
                                                    "absl.testing.absltest.expectedFailure",
                                                    "absl.testing.absltest.skip"};

bool is_under(std::span<const std::string_view> prefixes, std::string_view name) {
  return !name.empty() && std::ranges::any_of(prefixes, [name](std::string_view prefix) {
    return name.starts_with(prefix) && (name.size() == prefix.size() ||
                                        name[prefix.size()] == '.' || name[prefix.size()] == '(');
  });
}

}  // namespace

Value named_unknown(Interpreter& in, std::string dotted) {
  Value unknown = Value::unknown();
  in.unknowns.names.emplace(unknown.size().payload(),
                            std::make_shared<const std::string>(std::move(dotted)));
  return unknown;
}

std::string_view name_of_unknown(const Interpreter& in, const Value& value) {
  if (!value.is_unknown() || value.size().kind() != Size::Kind::Symbol) return {};
  const auto found = in.unknowns.names.find(value.size().payload());
  return found != in.unknowns.names.end() ? std::string_view(*found->second) : std::string_view();
}

Value derived_unknown(Interpreter& in, const Value& whole, std::string_view step) {
  // A chain of calls in a loop would otherwise make ever longer names, and ever more of them.
  constexpr std::size_t kLongestName = 80;
  constexpr std::size_t kMostNames = 100'000;
  const std::string_view name = name_of_unknown(in, whole);
  if (name.empty() || in.unknowns.names.size() > kMostNames) return Value::unknown();
  return named_unknown(in, std::string(name).append(name.size() < kLongestName ? step : ""));
}

bool only_reads(std::string_view dotted) { return is_under(kReadOnlyNames, dotted); }

bool is_harmless(const Interpreter& in, const Value& callee) {
  return only_reads(name_of_unknown(in, callee));
}

bool excuses_failure(const Interpreter& in, const Value& decorator) {
  return is_under(kExcusingDecorators, name_of_unknown(in, decorator)) ||
         (decorator.is_unknown() && in.unknowns.expected.contains(decorator.size().payload()));
}

}  // namespace tsensor
