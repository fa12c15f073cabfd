#include "cli/cache/build_identity.hpp"

#ifdef __linux__
#include <link.h>
#else
#include <dlfcn.h>
#endif

#include <span>

#include "cli/cache/serialisation.hpp"
#include "interpreter/files/observation.hpp"

namespace tsensor {
namespace {

#ifdef __linux__

/// The linker's hash of the program. Unlike a stamp, it lasts when a CI job installs it anew.
std::string linker_hash() {
  std::string hash;
  const auto search = [](dl_phdr_info* program, std::size_t /*size*/, void* result) {
    for (const ElfW(Phdr) & segment : std::span(program->dlpi_phdr, program->dlpi_phnum)) {
      if (segment.p_type != PT_NOTE) continue;
      const auto padded = [](std::size_t size) { return (size + 3) / 4 * 4; };
      // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers.
      const auto* at = reinterpret_cast<const char*>(program->dlpi_addr + segment.p_vaddr);
      for (const char* end = at + segment.p_memsz; at + sizeof(ElfW(Nhdr)) <= end;) {
        const auto& note = *reinterpret_cast<const ElfW(Nhdr)*>(at);
        const char* content = at + sizeof note + padded(note.n_namesz);
        if (content + note.n_descsz > end) break;
        if (note.n_type == NT_GNU_BUILD_ID && std::string_view(at + sizeof note) == ELF_NOTE_GNU)
          static_cast<std::string*>(result)->assign(content, note.n_descsz);
        at = content + padded(note.n_descsz);
      }
    }
    // The program comes before its libraries.
    return 1;
  };
  dl_iterate_phdr(search, &hash);
  return hash;
}

std::string program_file() { return "/proc/self/exe"; }

#else

std::string linker_hash() { return ""; }

std::string program_file() {
  Dl_info program{};
  return dladdr(reinterpret_cast<void*>(&program_file), &program) != 0 ? program.dli_fname : "";
}

#endif

}  // namespace

std::string build_identity() {
  if (std::string hash = linker_hash(); !hash.empty()) return hash;
  const std::optional<FileStamp> stamp = stamp_of(program_file());
  return stamp ? serialised(*stamp) : "";
}

}  // namespace tsensor
