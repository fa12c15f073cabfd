#pragma once

#include <string>

#include "interpreter/interpreter.hpp"

/// What the files of the Python environment tell without being run.
namespace tsensor {

bool is_site_packages(const std::string& folder);
/// Whether this source file is the environment's rather than the project's.
bool is_installed_file(Interpreter& in, const std::string& file);
/// False for a link out of the environment: a checkout may bring its own `.venv`.
bool may_read_installed(Interpreter& in, const std::string& file);
/// False for a large package whose metadata shows that it works on no network.
bool is_worth_reading(Interpreter& in, const std::string& package);
/// False if the text of a module that has not run shows that a star import gives no such name.
bool may_give(Interpreter& in, const Module& module, Name name);

}  // namespace tsensor
