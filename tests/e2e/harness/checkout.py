"""A real git repository, and Remora as it is used inside it."""

import subprocess

from harness.hooks import Editor, git, make_repository


def source(name, lines=30):
    """A file's text, which shares no line with that of another name."""
    return "".join(f"{name}_value_{n} = compute_{name}({n}, 'step {n} of {name}')\n" for n in range(lines))


class Checkout:
    def __init__(self, store, folder, make=True):
        self.store = store
        self.folder = make_repository(folder, "git@example.org:shop/api.git") if make else folder

    def git(self, *arguments):
        git(self.folder, *arguments)

    def head(self):
        done = subprocess.run(["git", "rev-parse", "HEAD"], cwd=self.folder, capture_output=True, text=True, check=True)
        return done.stdout.strip()

    def write(self, file, text=None):
        path = self.folder / file
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(source(file.replace("/", "_")) if text is None else text)

    def commit(self, message="Change", *options):
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message", message, *options)

    def add(self, *files):
        for file in files:
            self.write(file)
        self.commit("Add " + files[0])

    def move(self, old, new, message="Move"):
        (self.folder / new).parent.mkdir(parents=True, exist_ok=True)
        self.git("mv", old, new)
        self.commit(message)

    def remove(self, file):
        self.git("rm", "-r", file)
        self.commit("Remove " + file)

    def run(self, *arguments, **options):
        return self.store.run(*arguments, **{"folder": self.folder, **options})

    def run_json(self, *arguments, **options):
        return self.store.run_json(*arguments, **{"folder": self.folder, **options})

    def remember(self, text, *files, kind="warning"):
        """Returns its ref."""
        return self.run_json("store", text, "--kind", kind, *(f"--file={file}" for file in files))["ref"]

    def review(self, **settings):
        """Has Remora look at the repository, and returns the reason for each ref that it doubts."""
        return {item["ref"]: item["reason"] for item in self.run_json("consolidate", **settings).get("doubtful", [])}

    def shown(self, ref):
        return self.run_json("show", ref)["items"][0]

    def editor(self, **options):
        return Editor(self.store, folder=self.folder, **options)

    def on_edit(self, file):
        """What a new conversation is given when it edits `file`."""
        return self.editor().edit(file)
