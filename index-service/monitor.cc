#include "index-service/monitor.h"

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>
#include <spdlog/spdlog.h>

#include "common/os/process.h"
#include "common/serving/http_server.h"
#include "common/version.h"
#include "index-service/memory/status/overview.h"

namespace remora {
namespace {

class PrometheusMonitor final : public Monitor {
 public:
  PrometheusMonitor(memory::Core& core, std::function<bool()> is_serving)
      : core_(core), is_serving_(std::move(is_serving)) {}

  absl::Status Listen() {
    absl::StatusOr<TcpListener> listener = TcpListener::Open(core_.settings().metrics_listen);
    RETURN_IF_ERROR(Annotate(listener.status(), "METRICS_LISTEN"));
    spdlog::info("metrics are on {}", listener->address);
    ASSIGN_OR_RETURN(server_, HttpServer::Start(*std::move(listener), {},
                                                [this](const HttpHead& head) { return Answer(head); }));
    return absl::OkStatus();
  }

  void CountCall(const std::string& name, absl::StatusCode code, absl::Duration duration) override {
    static const prometheus::Histogram::BucketBoundaries seconds = {
        0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60};
    calls_.Add({{"tool", name}, {"code", absl::StatusCodeToString(code)}}).Increment();
    latency_.Add({{"tool", name}}, seconds).Observe(absl::ToDoubleSeconds(duration));
  }

 private:
  HttpResponse Answer(const HttpHead& head) {
    if (head.path == "/metrics") return {200, "text/plain; version=0.0.4", Scrape()};
    if (head.path == "/readyz") {
      if (!is_serving_()) return HttpError(503, "starting or stopping");
      const absl::Status reached =
          core_.Read([](storage::Connection& c) { return c.Number("SELECT 1").status(); });
      if (!reached.ok()) return HttpError(503, "the store cannot be reached");
    } else if (head.path != "/healthz") {
      return HttpError(404, "there are /metrics, /readyz and /healthz");
    }
    return {200, "text/plain", "ok\n"};
  }

  std::string Scrape() {
    prometheus::Registry now;
    const auto gauge = [&](const char* name, const char* help, auto value,
                           const prometheus::Labels& labels = {}) {
      prometheus::BuildGauge().Name(name).Help(help).Register(now).Add(labels).Set(
          static_cast<double>(value));
    };
    gauge("remora_build_info", "The release.", 1, {{"version", std::string(Version())}});
    gauge("process_resident_memory_bytes", "Resident memory.", ResidentBytes());
    gauge("remora_resident_agents", "Agents whose index is in memory.", core_.indexes().resident_agents());
    gauge("remora_resident_index_bytes", "The size of those indexes.", core_.indexes().resident_bytes());
    gauge("remora_writes_failing", "1 if the last write failed in the store.",
          !core_.database().write_health().last_error.ok());
    const auto phase = static_cast<size_t>(core_.vectorizer().state().phase);
    for (size_t i = 0; const char* name : embed::EmbedderState::kPhaseNames)
      gauge("remora_embedder_state", "1 for the state that the embedder is in.", i++ == phase,
            {{"state", name}});
    const absl::StatusOr<memory::QueueStatus> queue = memory::GetQueueStatus(core_);
    gauge("remora_store_up", "1 if the store can be read.", queue.ok());
    if (queue.ok()) {
      gauge("remora_queue_tasks", "Tasks of the whole store.", queue->pending, {{"state", "pending"}});
      gauge("remora_queue_tasks", "Tasks of the whole store.", queue->dead, {{"state", "dead"}});
    }
    const prometheus::TextSerializer serializer;
    return serializer.Serialize(registry_.Collect()) + serializer.Serialize(now.Collect());
  }

  memory::Core& core_;
  const std::function<bool()> is_serving_;
  prometheus::Registry registry_;
  prometheus::Family<prometheus::Counter>& calls_ = prometheus::BuildCounter()
                                                        .Name("remora_calls_total")
                                                        .Help("Calls, by their outcome.")
                                                        .Register(registry_);
  prometheus::Family<prometheus::Histogram>& latency_ = prometheus::BuildHistogram()
                                                            .Name("remora_call_duration_seconds")
                                                            .Help("The time that calls took.")
                                                            .Register(registry_);
  std::unique_ptr<HttpServer> server_;  // Last, so that it ends first.
};

}  // namespace

absl::StatusOr<std::unique_ptr<Monitor>> Monitor::Start(memory::Core& core,
                                                        std::function<bool()> is_serving) {
  auto monitor = std::make_unique<PrometheusMonitor>(core, std::move(is_serving));
  RETURN_IF_ERROR(monitor->Listen());
  return monitor;
}

}  // namespace remora
