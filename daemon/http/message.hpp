#pragma once

#include <functional>
#include <map>
#include <string>

namespace cutwater::daemon {

/// What the routes need of a request. Headers that were not sent are empty.
struct Request {
  std::string method;
  std::string path;
  std::multimap<std::string, std::string> query;
  std::string host;
  std::string authorization;
};

struct Response {
  int status = 200;
  std::string body;
  std::string content_type = "text/plain; charset=utf-8";
  std::map<std::string, std::string> headers;
};

/// Called on several threads at once.
using Routes = std::function<Response(const Request&)>;

}  // namespace cutwater::daemon
