#include "output/shm/shm.hpp"

#include <fmt/core.h>
#include <sys/un.h>

#include "core/settings/setting.hpp"

namespace cutwater::output {

Shm Shm::read(OutputEntry& entry) {
  entry.read_raw_encoding({"path"});
  const Setting written = entry.setting.require("path");
  const std::filesystem::path socket = written.path().lexically_normal();
  constexpr std::size_t longest = sizeof(sockaddr_un::sun_path) - 1;
  if (socket.native().size() > longest) {
    written.fail(fmt::format("a socket's path has at most {} bytes, and {} has more", longest,
                             socket.string()));
  }
  return {socket};
}

Claim Shm::claim(const OutputEntry&) const {
  return {"the socket " + path.string(), "give it another path"};
}

}  // namespace cutwater::output
