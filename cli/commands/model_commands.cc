// `remora model list` and `remora model use`.
#include <CLI/App.hpp>
#include <nlohmann/json.hpp>

#include "cli/base/terminal.h"
#include "cli/commands/commands.h"
#include "cli/commands/model_switch.h"
#include "client/service_client.h"
#include "common/settings/model_catalogue.h"
#include "common/status.h"
#include "remora/v1/control.pb.h"

namespace remora::cli {
namespace {

namespace fs = std::filesystem;
using client::Json;

struct ModelOptions {
  std::string name;
  bool reranker = false;
  bool no_wait = false;
};

std::string FullName(const std::string& name) {
  const CatalogueModel* model = FindModel(name);
  return model != nullptr ? model->name : name;
}

struct InUse {
  std::string embedder;  // Empty outside mode `local`.
  std::string reranker;
};

// A running service knows best, as the store may remember another choice.
InUse ModelsInUse(const Settings& settings) {
  v1::GetStatusResponse status;
  client::ServiceClient client(settings, {.may_start = false});
  if (client.Call(proto::Method("GetStatus"), v1::GetStatusRequest(), status).ok()) {
    return {status.embedder().mode() == "local" ? status.embedder().model() : "", status.reranker().model()};
  }
  return {settings.embedding_mode == "local" ? FullName(settings.local_model) : "",
          FullName(settings.rerank_model)};
}

Json Describe(const CatalogueModel& model, const Settings& settings) {
  return {{"name", model.name},
          {"languages", model.languages},
          {"description", model.description},
          {"bytes", TotalBytes(model.files)},
          {"fetched", AreInPlace(model.files, FolderOf(model, settings.models_dir))}};
}

// The catalogue's models for `role`, then the one in use if it is not among them.
void List(const Settings& settings, ModelRole role, const std::string& in_use, Json& models) {
  const auto add = [&](Json model) {
    model["role"] = role == ModelRole::kReranker ? "reranker" : "embedder";
    model["in_use"] = model["name"] == in_use;
    models.push_back(std::move(model));
  };
  for (const CatalogueModel& model : ModelCatalogue()) {
    if (model.role == role) add(Describe(model, settings));
  }
  if (fs::path(in_use).is_absolute()) add({{"name", in_use}, {"description", "A folder of your own."}});
}

void PrintModels(const Json& models) {
  std::string role;
  for (const Json& model : models) {
    if (std::exchange(role, model.value("role", "")) != model.value("role", "")) {
      fmt::print("{}\n", Styled(Style::kBold, role == "reranker" ? "Rerankers" : "Embedders"));
    }
    fmt::print("{} {}\n    {}", model.value("in_use", false) ? '*' : ' ',
               PrintableLine(model.value("name", "")), model.value("description", ""));
    if (model.contains("bytes")) {
      fmt::print(" {}, {}, {}.", model.value("languages", ""), FormatBytes(model.value("bytes", int64_t{0})),
                 model.value("fetched", false) ? "fetched" : "not fetched");
    }
    fmt::print("\n");
  }
}

absl::Status ListModels(const Context& context) {
  Json models = Json::array();
  const InUse in_use = ModelsInUse(context.settings);
  List(context.settings, ModelRole::kEmbedder, in_use.embedder, models);
  List(context.settings, ModelRole::kReranker, in_use.reranker, models);
  Print(context, {{"models", models}}, [&] { PrintModels(models); });
  return absl::OkStatus();
}

absl::StatusOr<ModelChoice> Resolve(const ModelOptions& options) {
  const ModelRole role = options.reranker ? ModelRole::kReranker : ModelRole::kEmbedder;
  if (options.name == kNoReranker) {
    if (options.reranker) return ModelChoice{.role = role, .name = options.name};
    return InvalidArgument(
        "to switch the reranker off, add --reranker; to do without vectors, set embedding_mode to none");
  }
  if (const CatalogueModel* model = FindModel(options.name)) {
    return ModelChoice{.role = options.reranker ? role : model->role, .name = model->name};
  }
  std::error_code error;
  const fs::path folder = fs::canonical(ExpandHome(options.name, CurrentEnvironment()), error);
  if (!error && fs::is_directory(folder, error)) return ModelChoice{.role = role, .name = folder};
  return InvalidArgument(
      "{} is neither a folder nor a model that Remora fetches; choose one of {}, or download a BERT model "
      "and name its folder",
      options.name, ModelNames(role));
}

}  // namespace

void AddModelCommands(CLI::App& app, std::vector<Command>& commands) {
  const auto options = std::make_shared<ModelOptions>();
  CLI::App* model = app.add_subcommand("model", "List or choose the local embedding model and the reranker");
  model->add_subcommand("list", "List the models; * marks those in use");
  CLI::App* use = model->add_subcommand("use", "Fetch a model, switch to it, and embed the memories again");
  use->add_option("name", options->name, "From the list, with or without its owner, or a model folder")
      ->required();
  use->add_flag("--reranker", options->reranker,
                "The folder holds a reranker; the name `none` switches it off");
  use->add_flag("--no-wait", options->no_wait, "Return while the memories are still being embedded");
  commands.push_back({model, [options, use](const Context& context) -> absl::Status {
                        if (!use->parsed()) return ListModels(context);
                        ASSIGN_OR_RETURN(const ModelChoice choice, Resolve(*options));
                        return SwitchModel(context, choice, !options->no_wait);
                      }});
}

}  // namespace remora::cli
