#pragma once

#include <absl/container/flat_hash_map.h>

#include <functional>
#include <memory>
#include <string>

#include "client/json/json.h"
#include "client/service_client.h"
#include "mcp-shim/roots.h"
#include "mcp-shim/worker_pool.h"

namespace remora::shim {

// One client's MCP conversation, in either era: the revisions that open with `initialize`, and the
// stateless one, whose requests each name their revision. It knows nothing of the transport.
//
// Tool calls and requests for the briefing run concurrently, and may be answered out of order. Everything
// else is answered at once, and never waits for the service.
class McpSession {
 public:
  using Sender = std::function<void(const client::Json&)>;

  // `send` takes one message. It is called from several threads.
  McpSession(client::ServiceClient& client, Sender send);
  // For one request over HTTP, which is answered before Receive returns. `revision` stands for the
  // `initialize` that some other request may have been; it is empty, or negotiable.
  McpSession(client::ServiceClient& client, Sender send, std::string revision);

  static constexpr std::string_view kStateless = "2026-07-28";
  static constexpr const char* kVersionKey = "io.modelcontextprotocol/protocolVersion";
  static constexpr const char* kCapabilitiesKey = "io.modelcontextprotocol/clientCapabilities";
  static bool IsNegotiable(std::string_view revision);

  // These three are for one thread.
  void Receive(std::string_view text);
  // Answers a message that was too long to read. `outline` is its top level, as far as that was kept.
  void RefuseOversized(std::string_view outline, size_t limit);
  // Lets the calls in progress finish, for as long as they keep doing so, and cancels the rest.
  void Close();

 private:
  struct Request;
  // A reply that is ready, or the work that will make it. Null means that there is none to send.
  using Answer = std::function<client::Json()>;

  void ReceiveBatch(const client::Json& batch, const absl::Status& fault);
  // Sets `slow` if the answer has to wait for the service.
  Answer Dispatch(const client::Json& message, const absl::Status& fault, bool& slow);
  void Notify(const std::string& method, const client::Json& params);
  // Fills in the request's revision, or returns the error that answers it.
  client::Json ChooseRevision(Request& request) const;
  client::Json Reply(const Request& request);
  client::Json Initialize(const Request& request);
  client::Json Listen(const Request& request);
  void Identify(const client::Json& client_info);
  Answer StartToolCall(Request request, const absl::Status& fault);
  Answer StartResourceRead(Request request);
  Answer StartPromptGet(Request request);
  // Makes `work` cancellable under the request's id.
  Answer Start(Request request, std::function<client::Json(const Request&, client::Cancellation&)> work);
  void Post(std::function<void()> job);
  void Send(const client::Json& message) const;

  client::ServiceClient& client_;
  const Sender send_;
  const bool over_http_ = false;
  const std::string conversation_;  // The editor's id for it, if the editor says.
  std::string negotiated_;          // Empty before `initialize`.
  // The replies that will end the open subscriptions, by request id.
  absl::flat_hash_map<std::string, client::Json> subscriptions_;

  Roots roots_{send_};

  absl::Mutex mutex_;
  absl::flat_hash_map<std::string, std::shared_ptr<client::Cancellation>> running_ ABSL_GUARDED_BY(mutex_);

  WorkerPool workers_;  // Last, so that its jobs end first.
};

}  // namespace remora::shim
