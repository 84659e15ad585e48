#include "index-service/text/triggers/programs.h"

namespace remora::triggers {
namespace {

constexpr std::string_view kWithSubcommands =
    "git gh glab hg svn npm pnpm yarn bun deno pip pip3 pipx uv poetry pipenv pdm hatch conda mamba cargo "
    "rustup go gradle gradlew mvn dotnet bundle rails rake gem composer mix swift flutter docker "
    "docker-compose podman kubectl helm terraform tofu pulumi cdk aws gcloud az flyctl vercel heroku "
    "wrangler "
    "firebase supabase prisma drizzle-kit alembic flyway dbt apt apt-get dnf yum brew nix systemctl bazel "
    "mise nx turbo ruff pre-commit playwright";

constexpr std::string_view kWithTargets =
    "make just ninja rm rmdir mv cp chmod chown kill pkill killall pytest tox nox jest vitest mypy pyright "
    "black isort flake8 pylint eslint prettier biome tsc gofmt rustfmt clang-format clang-tidy ctest rsync "
    "scp truncate touch cat";

constexpr std::string_view kOtherPrograms =
    "sudo npx bunx uvx python python3 node ts-node tsx cmake gcc g++ clang javac curl wget ssh psql mysql "
    "sqlite3 mongosh redis-cli pg_dump pg_restore dropdb ansible-playbook sed awk grep rg find dd mkfs tar "
    "xargs crontab reboot shutdown golangci-lint webpack vite";

constexpr std::string_view kEverydayWords =
    "make just go find kill touch cat black node bundle gem mix swift hatch truncate reboot shutdown brew "
    "prettier turbo tar poetry rake helm";

constexpr std::string_view kSubcommands =
    "add am amend apply audit bisect branch build check checkout cherry-pick ci clean clippy clone commit "
    "compose config create db delete deploy destroy dev down downgrade drop exec fetch filter-branch fmt "
    "format freeze gc generate get init install lint lock merge migrate mod pop pr prune publish pull purge "
    "push rebase release remove reset restart restore revert rm rmi rollout run s3 scale seed start stash "
    "stop submodule switch sync system tag test tidy typecheck uninstall unlink up update upgrade vet volume "
    "worktree";

}  // namespace

bool IsIn(std::string_view word, std::string_view list) {
  if (word.empty() || word.find(' ') != std::string_view::npos) return false;
  for (size_t at = list.find(word); at != std::string_view::npos; at = list.find(word, at + 1)) {
    const size_t end = at + word.size();
    if ((at == 0 || list[at - 1] == ' ') && (end == list.size() || list[end] == ' ')) return true;
  }
  return false;
}

bool IsKnownProgram(std::string_view word) {
  return IsIn(word, kWithSubcommands) || IsIn(word, kWithTargets) || IsIn(word, kOtherPrograms);
}
bool IsEverydayWord(std::string_view program) { return IsIn(program, kEverydayWords); }
bool HasSubcommands(std::string_view program) { return IsIn(program, kWithSubcommands); }
bool TakesOperandsInAnyOrder(std::string_view program) { return IsIn(program, kWithTargets); }
bool IsSubcommand(std::string_view word) { return IsIn(word, kSubcommands); }

}  // namespace remora::triggers
