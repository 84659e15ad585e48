"""A user's home with one repository in it, and what Remora holds there."""

import subprocess

from harness import PATIENCE, wait_until
from harness.machine import Machine

RULE = "Never deploy the ordering service on a Friday"
FACT = "The oven controller is reached on port 7431 through the kitchen proxy"
QUESTION = "On which port is the oven controller reached?"
WARNING = "Prices here are in cents, and the till rounds them down"


class Home(Machine):
    def __init__(self, store, programs):
        super().__init__(store, programs)
        self.project = self.home / "bakery"
        self.source = self.write("bakery/prices.py", "BAGEL = 120\n")
        for arguments in ["init", "--quiet"], ["remote", "add", "origin", "git@example.org:crumb/bakery.git"]:
            subprocess.run(["git", *arguments], cwd=self.project, env=self.environment, check=True, timeout=PATIENCE)

    def remora(self, *arguments):
        return self.store.run_json(*arguments, folder=self.project)

    def remember(self):
        """Stores one memory each for the briefing, a prompt and an edit."""
        self.remora("store", RULE, "--kind", "rule")
        self.remora("store", FACT)
        self.remora("store", WARNING, "--kind", "warning", "--file", self.source.name)

    def listed(self, tier):
        return sorted(self.remora("list", "--tier", tier, "--all")["memories"], key=lambda row: row["id"])

    def texts(self, tier):
        return [row["content"] for row in self.listed(tier)]

    def said_by_user(self):
        return [text for speaker, text in self.dialogue() if speaker == "User"]

    def dialogue(self):
        return [(row["source"]["type"], row["content"]) for row in self.listed("turn")]

    def last_calls(self):
        return {editor["host"]: editor["last_call"] for editor in self.remora("status")["editors"]}

    def unknown_records(self, folder):
        """How many lines of the transcripts there Remora cannot place. To another agent, all of them are new."""
        receipt = self.remora("import", "--dry-run", "--target-agent", "other", self.home / folder)
        assert receipt["imported_turns"] > 0, receipt
        assert receipt["errors"] == []
        return receipt["skipped"].get("unknown", 0)

    def wait_for_capture(self):
        """A hook notes the transcript in the spool before it returns, and the note stays until all is stored."""
        wait_until(
            lambda: not any(path.is_file() for path in self.home.glob(".remora/spool/**/*")), "the spool is empty"
        )
