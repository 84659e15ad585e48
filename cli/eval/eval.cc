#include "cli/eval/eval.h"

#include <absl/time/clock.h>

#include <map>
#include <nlohmann/json.hpp>
#include <ranges>
#include <set>

#include "cli/base/progress_bar.h"
#include "cli/base/terminal.h"
#include "cli/eval/eval_runs.h"
#include "cli/eval/scores.h"
#include "client/local_dates.h"
#include "client/service_client.h"
#include "common/clock.h"
#include "common/status.h"
#include "common/utf8.h"
#include "remora/v1/contents.pb.h"
#include "remora/v1/search.pb.h"

namespace remora::cli::dashboard {
namespace {

using client::Json;

constexpr size_t kMostMissesShown = 10;

class Mean {
 public:
  void Add(double value) {
    sum_ += value;
    ++count_;
  }
  int64_t count() const { return count_; }
  // Null if there was nothing to average.
  Json value() const { return count_ == 0 ? Json() : Json(sum_ / static_cast<double>(count_)); }

 private:
  double sum_ = 0;
  int64_t count_ = 0;
};

struct Summary {
  Mean recall;
  Mean mrr;
  Mean ndcg;
  Mean restraint;  // Over the questions that should find nothing.

  void Add(const std::optional<Score>& score, bool found_nothing) {
    if (!score) {
      restraint.Add(found_nothing ? 1 : 0);
      return;
    }
    recall.Add(score->recall);
    mrr.Add(score->rank == 0 ? 0 : 1 / static_cast<double>(score->rank));
    ndcg.Add(score->ndcg);
  }

  Json ToJson(std::string_view name) const {
    return {{"name", name},
            {"count", recall.count() + restraint.count()},
            {"recall", recall.value()},
            {"mrr", mrr.value()},
            {"ndcg", ndcg.value()},
            {"restraint", restraint.value()}};
  }
};

class Examiner {
 public:
  Examiner(const Context& context, const EvalOptions& options)
      : client_(context.settings, {}), agent_(context.agent()), options_(options) {}

  absl::Status Ask(const Question& question) {
    ASSIGN_OR_RETURN(const std::vector<Result> results, Recall(question));
    Json found = Json::array();
    for (const Result& result : results) found.push_back(result.ref);
    Json answer = {{"line", question.line},
                   {"question", question.text},
                   {"category", question.category},
                   {"passed", results.empty()},
                   {"found", std::move(found)}};
    std::optional<Score> score;
    if (!question.refs.empty() || !question.phrases.empty()) {
      score = ScoreOf(question, results, options_.limit);
      answer.update({{"passed", score->recall == 1}, {"recall", score->recall}, {"rank", score->rank}});
    }
    overall_.Add(score, results.empty());
    categories_[question.category].Add(score, results.empty());
    answers_.push_back(std::move(answer));
    return absl::OkStatus();
  }

  Json Run() const {
    Json categories = Json::array();
    for (const auto& [name, summary] : categories_) categories.push_back(summary.ToJson(name));
    return {{"ok", true},
            {"at", FormatTimestamp(absl::Now())},
            {"agent_id", agent_},
            {"file", std::filesystem::path(options_.file).filename().string()},
            {"label", options_.label},
            {"limit", options_.limit},
            {"deep", options_.deep},
            {"model", model_},
            {"warnings", warnings_},
            {"overall", overall_.ToJson("all")},
            {"categories", std::move(categories)},
            {"questions", answers_}};
  }

  void Warn(std::string warning) { warnings_.insert(std::move(warning)); }

 private:
  // Best first.
  absl::StatusOr<std::vector<Result>> Recall(const Question& question) {
    v1::RecallRequest request;
    request.set_agent_id(agent_);
    request.set_query(question.text);
    request.set_limit(options_.limit);
    request.set_deep(options_.deep);
    request.set_as_of(question.as_of);
    client::ResolveLocalDates(request);
    request.set_trace(answers_.empty());  // It names the model.
    if (const auto& project = question.project ? question.project : options_.project)
      request.set_project_id(*project);
    v1::RecallResponse response;
    RETURN_IF_ERROR(client_.Call(proto::Method("Recall"), request, response));
    if (response.has_trace()) model_ = response.trace().config().embedding_model();
    if (response.advisory().degraded()) Warn("Recall was degraded: " + response.advisory().reason());
    if (response.awaiting_vectors() > 0) Warn("Some rows were still waiting for their vectors.");

    std::vector<Result> results;
    for (const v1::RecalledMessage& message : std::views::reverse(response.messages())) {
      if (!message.has_ref() || std::ssize(results) == options_.limit) continue;  // The profile has none.
      std::string text = message.content();
      if (message.content_truncated() && !question.phrases.empty()) {
        ASSIGN_OR_RETURN(text, WholeText(message));
      }
      results.push_back({.ref = message.ref(), .text = Comparable(text)});
    }
    return results;
  }

  absl::StatusOr<std::string> WholeText(const v1::RecalledMessage& message) {
    v1::GetContentsRequest request;
    request.set_agent_id(agent_);
    request.add_refs()->set_ref(message.ref());
    v1::GetContentsResponse response;
    RETURN_IF_ERROR(client_.Call(proto::Method("GetContents"), request, response));
    return response.items().empty() ? message.content() : response.items(0).content();
  }

  client::ServiceClient client_;
  const std::string agent_;
  const EvalOptions& options_;
  std::string model_;
  std::set<std::string> warnings_;
  Summary overall_;
  std::map<std::string, Summary> categories_;
  Json answers_ = Json::array();
};

std::string Shown(const Json& text) { return Printable(text.get<std::string>(), "    "); }

void PrintTable(const Json& run) {
  size_t width = std::string_view("category").size();
  for (const Json& row : run["categories"]) width = std::max(width, utf8::Length(Shown(row["name"])));
  const auto limit = run["limit"].get<int64_t>();
  const auto print = [&](const auto& name, const auto&... cells) {
    fmt::print("{:<{}}", name, width);
    (fmt::print("{:>11}", cells), ...);
    fmt::print("\n");
  };
  const auto cell = [](const Json& mean) {
    return mean.is_null() ? std::string("-") : fmt::format("{:.3f}", mean.get<double>());
  };
  const auto print_row = [&](const Json& row) {
    print(Shown(row["name"]), row["count"].get<int64_t>(), cell(row["recall"]), cell(row["mrr"]),
          cell(row["ndcg"]), cell(row["restraint"]));
  };
  print("category", "questions", fmt::format("recall@{}", limit), "MRR", fmt::format("nDCG@{}", limit),
        "restraint");
  for (const Json& row : run["categories"]) print_row(row);
  print_row(run["overall"]);
}

void PrintMisses(const Json& run) {
  size_t misses = 0;
  for (const Json& answer : run["questions"]) {
    if (answer["passed"] == true || ++misses > kMostMissesShown) continue;
    if (misses == 1) fmt::print("\n");
    const char* fault = "should find nothing";
    if (answer.contains("rank")) fault = answer["rank"] == 0 ? "not found" : "found in part";
    fmt::print("line {}, {}: {}\n", answer["line"].get<int64_t>(), fault, Shown(answer["question"]));
  }
  if (misses > kMostMissesShown) fmt::print("and {} more\n", misses - kMostMissesShown);
}

}  // namespace

absl::Status Evaluate(const Context& context, const EvalOptions& options) {
  if (!utf8::IsValid(context.agent()) || !utf8::IsValid(options.project.value_or("")))
    return InvalidArgument("the agent and the project must be valid UTF-8");
  ASSIGN_OR_RETURN(const QuestionFile file, ReadQuestions(options.file));
  Examiner examiner(context, options);
  for (const std::string& key : file.unknown_keys)
    examiner.Warn(fmt::format("The key \"{}\" was ignored.", key));
  {
    ProgressBar progress;
    double asked = 0;
    for (const Question& question : file.questions) {
      progress.Show("Asking", asked++ / static_cast<double>(file.questions.size()));
      RETURN_IF_ERROR(
          Annotate(examiner.Ask(question), fmt::format("{}, line {}", options.file, question.line)));
    }
  }
  Json run = examiner.Run();
  if (!options.no_save) RETURN_IF_ERROR(SaveRun(context.settings, run));
  Print(context, run, [&] {
    PrintTable(run);
    PrintMisses(run);
    for (const Json& warning : run["warnings"]) fmt::print(stderr, "remora: {}\n", Shown(warning));
    if (!options.no_save) fmt::print("\nThe run is kept; `remora ui` compares it with earlier ones.\n");
  });
  return absl::OkStatus();
}

}  // namespace remora::cli::dashboard
