#include "interpreter/modules/standard_modules.hpp"

#include <string>

namespace tsensor {
namespace {

/// Compiled in, frozen, or imported while Python starts.
constexpr std::string_view kBuiltInModules =
    " __main__ _thread abc atexit builtins codecs encodings errno faulthandler gc genericpath io "
    " itertools marshal os posixpath site stat sys time zipimport ";

constexpr std::string_view kStandardModules =
    " __future__ argparse array ast asyncio base64 bdb binascii bisect bz2 cProfile calendar "
    " cmath cmd code codeop collections colorsys compileall concurrent configparser contextlib "
    " contextvars copy copyreg csv ctypes dataclasses datetime decimal difflib dis doctest email "
    " enum filecmp fileinput fnmatch fractions ftplib functools getopt getpass gettext glob "
    " graphlib gzip hashlib heapq hmac html http imaplib importlib inspect ipaddress json "
    " keyword linecache locale logging lzma mailbox math mimetypes mmap multiprocessing netrc "
    " ntpath numbers opcode operator optparse pathlib pdb pickle pickletools pkgutil platform "
    " plistlib pprint profile pstats py_compile pydoc queue random re reprlib runpy sched "
    " secrets select selectors shelve shlex shutil signal smtplib socket socketserver sqlite3 "
    " ssl statistics string struct subprocess symtable sysconfig tarfile tempfile textwrap "
    " threading timeit token tokenize trace traceback tracemalloc types typing unicodedata "
    " unittest urllib uuid venv warnings wave weakref webbrowser xml xmlrpc zipfile zlib "
    " zoneinfo ";

bool lists_module(std::string_view list, std::string_view name) {
  return list.find(" " + std::string(name) + " ") != std::string_view::npos;
}

}  // namespace

bool is_built_in_module(std::string_view name) { return lists_module(kBuiltInModules, name); }

bool is_standard_module(std::string_view name) {
  return is_built_in_module(name) || lists_module(kStandardModules, name);
}

}  // namespace tsensor
