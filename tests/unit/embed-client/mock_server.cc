#include "tests/unit/embed-client/mock_server.h"

#include <httplib.h>

#include <mutex>
#include <thread>

namespace remora::embed {
namespace {

void Send(const MockServer::Reply& reply, httplib::Response& response) {
  response.status = reply.status;
  for (const auto& [name, value] : reply.headers) response.set_header(name, value);
  if (reply.hang_up_after == std::string::npos) {
    response.body = reply.body;
    return;
  }
  response.set_content_provider(reply.body.size(), "application/octet-stream",
                                [reply](size_t /*offset*/, size_t /*length*/, httplib::DataSink& sink) {
                                  sink.write(reply.body.data(), reply.hang_up_after);
                                  return false;
                                });
}

}  // namespace

struct MockServer::State {
  httplib::Server server;
  int port = 0;
  std::thread listener;
  std::mutex mutex;
  std::vector<Request> requests;
};

MockServer::MockServer(std::function<Reply(const Request&)> handler) : state_(std::make_unique<State>()) {
  const auto serve = [this, handler = std::move(handler)](const httplib::Request& in,
                                                          httplib::Response& out) {
    const_cast<httplib::Request&>(in).ranges.clear();  // Or httplib cuts the reply to the range by itself.
    const Request request{.path = in.path,
                          .headers = {in.headers.begin(), in.headers.end()},
                          .body = in.body,
                          .client_port = in.remote_port};
    {
      const std::scoped_lock lock(state_->mutex);
      state_->requests.push_back(request);
    }
    Send(handler(request), out);
  };
  state_->server.Get(".*", serve).Post(".*", serve).set_tcp_nodelay(true).set_keep_alive_max_count(1000);
  state_->port = state_->server.bind_to_any_port("127.0.0.1");
  if (state_->port < 0) std::abort();
  state_->listener = std::thread([this] { state_->server.listen_after_bind(); });
  while (!state_->server.is_running()) std::this_thread::yield();
}

MockServer::~MockServer() {
  state_->server.stop();
  state_->listener.join();
}

std::string MockServer::url() const { return "http://127.0.0.1:" + std::to_string(state_->port); }

std::vector<MockServer::Request> MockServer::requests() const {
  const std::scoped_lock lock(state_->mutex);
  return state_->requests;
}

}  // namespace remora::embed
