#include "index-service/memory/calibration/calibrate.h"
#include "index-service/memory/calibration/precision.h"
#include "index-service/rpc/messages/recall_messages.h"
#include "index-service/rpc/services/services.h"
#include "remora/v1/calibration.grpc.pb.h"

namespace remora::rpc {
namespace {

using grpc::ServerContext;
using memory::Call;

const char* ScopeName(const std::string& agent) { return agent.empty() ? "global" : "per_agent"; }

std::string NameOf(double beta) { return std::string(memory::PrecisionName(beta)); }

void Write(const memory::CalibrationReport& report, v1::CalibrateThresholdResponse& out) {
  out.set_sidecar_persisted(true);
  out.set_scope(ScopeName(report.request.agent));
  out.set_agent_id(report.request.agent);
  out.set_method(report.request.method);
  out.set_z_factor(report.request.z_factor);
  out.set_percentile(report.request.percentile);
  out.set_sampled_embeddings(static_cast<int64_t>(report.sampled));
  out.set_num_pairs(static_cast<int64_t>(report.pairs));
  out.set_embedding_dim(static_cast<int64_t>(report.width));
  out.set_embedding_model(report.model);
  v1::CalibrateThresholdResponse::Distribution& distribution = *out.mutable_distribution();
  distribution.set_mean(Rounded(report.mean));
  distribution.set_std(Rounded(report.deviation));
  distribution.set_median(Rounded(report.median));
  distribution.set_p95(Rounded(report.p95));
  out.set_null_admit_rate(Rounded(report.admit_rate));
  out.set_old_threshold(report.old_threshold);
  out.set_new_threshold(report.new_threshold);
  out.set_min_similarity(Rounded(report.min_similarity));
  if (!report.separation) return;
  out.set_proxy_source(std::string(report.separation->proxy));
  out.set_youden_j(Rounded(report.separation->youden_j));
  out.set_pos_admit_rate(Rounded(report.separation->admit_rate));
  out.set_pos_mean(Rounded(report.separation->mean));
}

class CalibrationService final : public GuardedService<v1::Calibration> {
 public:
  using GuardedService::GuardedService;

  grpc::Status CalibrateThreshold(ServerContext* context, const v1::CalibrateThresholdRequest* request,
                                  v1::CalibrateThresholdResponse* out) override {
    return Serve(__func__, context, request, out, [&](const Call& call, const auto& in) -> absl::Status {
      const memory::CalibrationRequest asked{.agent = in.agent_id(),
                                             .method = in.method(),
                                             .sample_size = in.sample_size(),
                                             .z_factor = in.z_factor(),
                                             .percentile = in.percentile()};
      ASSIGN_OR_RETURN(const memory::CalibrationReport report, memory::Calibrate(core(), call, asked));
      Write(report, *out);
      return absl::OkStatus();
    });
  }

  grpc::Status SetRecallPrecision(ServerContext* context, const v1::SetRecallPrecisionRequest* request,
                                  v1::SetRecallPrecisionResponse* out) override {
    return Serve(__func__, context, request, out, [&](const Call& call, const auto& in) -> absl::Status {
      ASSIGN_OR_RETURN(const std::optional<double> beta,
                       memory::SetPrecision(core(), call, in.agent_id(), in.precision(), in.beta()));
      out->set_agent_id(in.agent_id());
      out->set_precision(beta ? NameOf(*beta) : "default");
      out->set_beta(beta.value_or(memory::GlobalBeta(core().settings())));
      out->set_cleared(!beta);

      // The request id has a receipt already. Calibrating is idempotent, so it needs none.
      const auto report = memory::Calibrate(core(), {.deadline = call.deadline}, {.agent = in.agent_id()});
      v1::SetRecallPrecisionResponse::Outcome& outcome = *out->mutable_calibrate();
      outcome.set_ok(report.ok());
      outcome.set_scope(ScopeName(in.agent_id()));
      if (report.ok()) {
        outcome.set_new_threshold(report->new_threshold);
      } else {
        outcome.set_error(std::string(Message(report.status())));
      }
      return absl::OkStatus();
    });
  }

  grpc::Status GetRecallPrecision(ServerContext* context, const v1::GetRecallPrecisionRequest* request,
                                  v1::GetRecallPrecisionResponse* out) override {
    return Serve(__func__, context, request, out, [&](const Call& /*call*/, const auto& in) -> absl::Status {
      ASSIGN_OR_RETURN(const std::optional<double> beta, memory::GetPrecision(core(), in.agent_id()));
      const double global_beta = memory::GlobalBeta(core().settings());
      out->set_agent_id(in.agent_id());
      out->set_precision(NameOf(beta.value_or(global_beta)));
      out->set_beta(beta.value_or(global_beta));
      out->set_overridden(beta.has_value());
      out->set_global_precision(NameOf(global_beta));
      out->set_global_beta(global_beta);
      return absl::OkStatus();
    });
  }
};

}  // namespace

std::unique_ptr<grpc::Service> MakeCalibrationService(Guard& guard) {
  return std::make_unique<CalibrationService>(guard);
}

}  // namespace remora::rpc
