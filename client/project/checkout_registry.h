// What this machine has seen at each path, kept in checkouts/ in Remora's home. Nothing is locked or synced:
// two processes that look at one folder write the same, and a lost write is made again at the next look.
#pragma once

#include <absl/time/time.h>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "client/project/remotes.h"

namespace remora {

// A repository with all its worktrees, or a folder outside any.
struct Checkout {
  struct Move {
    std::string token;
    std::string former;  // An id that it had.
  };
  struct Link {
    std::string uid;
    std::filesystem::path path;
  };

  std::filesystem::path path;
  std::string uid;   // Stays when it moves.
  absl::Time since;  // It was not at `path` before this.
  // If not empty, this only says that `path` was a worktree of the checkout there, or that it moved there.
  std::filesystem::path leads_to;

  bool is_repository = false;
  std::string mark;  // Of the git folder, if there is one.
  std::string folder_mark;
  std::string registry_mark;  // If the registry has another now, it was copied, and so may the folders be.
  std::string created;        // See CreationStamp.
  std::string root_commit;

  RemoteNames remotes;
  std::string local_id;              // What it is called, or was, without a remote.
  std::vector<std::string> aliases;  // Earlier names, which other checkouts still have.
  std::vector<Move> moves;           // Oldest first.
  std::vector<Link> predecessors;    // They gave up one of its names, so their moves must be made first.

  const std::string& id() const { return remotes.id.empty() ? local_id : remotes.id; }
  // `id`, and its other spellings.
  std::vector<std::string> OwnNames() const;
  // Those, and the names of what it may be a fork of.
  std::vector<std::string> Names() const;
  // "root:COMMIT/owner/repository", which is the same on every host. Empty if a part is unknown.
  std::string RootName() const;
  bool HasLeftOneOf(const std::vector<std::string>& names) const;
};

// A file that is missing or damaged reads as empty, and a failure to write is passed over.
class CheckoutRegistry {
 public:
  explicit CheckoutRegistry(const std::filesystem::path& home) : folder_(home / "checkouts") {}

  // The latest first. Reads one file.
  std::vector<Checkout> At(const std::filesystem::path& path) const;
  // Those of one path are together, the latest first.
  std::vector<Checkout> All() const;
  // The checkout itself, wherever it is now.
  std::optional<Checkout> Follow(Checkout::Link link) const;

  // Makes it the latest at its path.
  void Put(const Checkout& checkout) const;
  // Leaves it in its turn among those of its path.
  void Replace(const Checkout& checkout) const;

  // Notes that the user has made `name` mean `project`; if they are the same, that it no longer does.
  void PutAlias(const std::string& name, const std::string& project) const;

  // Creates the registry if it is missing.
  std::string Mark() const;

 private:
  std::filesystem::path FileOf(const std::filesystem::path& path) const;
  void Write(const std::filesystem::path& path, const std::vector<Checkout>& checkouts) const;

  std::filesystem::path folder_;
};

}  // namespace remora
