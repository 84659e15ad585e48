#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace remora::embed {

// An HTTP server on a free loopback port, which records what it is asked.
class MockServer {
 public:
  struct Request {
    std::string Header(const std::string& name) const {
      return headers.contains(name) ? headers.at(name) : "";
    }

    std::string path;
    std::map<std::string, std::string> headers;
    std::string body;
    int client_port = 0;
  };

  // Sent as it is: honouring a Range is up to the handler.
  struct Reply {
    int status = 200;
    std::string body;
    std::map<std::string, std::string> headers;
    size_t hang_up_after = std::string::npos;  // Bytes of the body.
  };

  // `handler` runs on the server's threads, several at once.
  explicit MockServer(std::function<Reply(const Request&)> handler);
  ~MockServer();

  std::string url() const;
  std::vector<Request> requests() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace remora::embed
