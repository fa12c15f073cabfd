#pragma once

#include <string>
#include <string_view>

namespace tsensor {

/// To an open file. If it gives false, `errno` says why.
bool write_whole(int file, std::string_view text);

/// Readers see the old text or the new, never a part. Links are followed and the file keeps its
/// mode; anything but a regular file is refused. Throws UsageError.
void write_atomically(const std::string& path, std::string_view text);

/// Makes processes take turns to read, change and write a file. It locks the folder, since the
/// file may not exist yet and is replaced when written. Where that cannot be locked, it does
/// nothing.
class UpdateLock {
 public:
  explicit UpdateLock(const std::string& path);
  UpdateLock(const UpdateLock&) = delete;
  UpdateLock& operator=(const UpdateLock&) = delete;
  ~UpdateLock();

 private:
  int folder_;
};

}  // namespace tsensor
