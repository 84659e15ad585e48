"""A full-screen program in tmux, which keeps the screen that a person would see."""

import contextlib
import re
import subprocess
import time

from harness import PATIENCE, wait_until


class Terminal:
    """The tmux server is our own child, with its socket in `folder`."""

    def __init__(self, command, environment, working_folder, folder):
        folder.mkdir()
        (folder / "tmux.conf").write_text("set -g remain-on-exit on\nset -g status off\n")
        self._folder = folder
        self._server = subprocess.Popen(
            ["tmux", "-S", "socket", "-f", "tmux.conf", "-D"], cwd=folder, stdin=subprocess.DEVNULL
        )
        wait_until(self._answers, "tmux answers")
        variables = [f"{name}={value}" for name, value in {**environment, "TERM": "xterm-256color"}.items()]
        self._tmux(
            "new-session", "-d", "-x", "160", "-y", "100", "-c", working_folder, "env", "-i", *variables, *command
        )

    def _answers(self):
        """Its socket exists before it listens."""
        with contextlib.suppress(subprocess.CalledProcessError):
            return self._tmux("show-options", "-gv", "status").strip() == "off"
        return False

    def _tmux(self, *arguments):
        # The socket's whole path may be too long for an address.
        command = ["tmux", "-u", "-N", "-S", "socket", *arguments]
        return subprocess.check_output(command, cwd=self._folder, text=True, timeout=PATIENCE)

    def screen(self):
        return self._tmux("capture-pane", "-p")

    @property
    def running(self):
        return self._tmux("display-message", "-p", "#{pane_dead}").strip() == "0"

    def wait_for(self, words):
        wait_until(lambda: words in self.screen(), f"the screen shows {words!r}")

    def press(self, *keys):
        """Keys go by tmux's names for them."""
        self._tmux("send-keys", *keys)

    def press_until(self, key, condition, what):
        """Presses again if nothing comes of it, since a dialog that has just opened ignores keys."""
        again = 0

        def attempt():
            nonlocal again
            if condition():
                return True
            if time.monotonic() > again:
                self.press(key)
                again = time.monotonic() + 2
            return False

        wait_until(attempt, what)

    def choose(self, option):
        """Moves the mark of a numbered menu down to the option that begins so."""

        def marked():
            return re.findall(r"[❯›] \d\. (.*)", self.screen())

        self.wait_for(f". {option}")
        while not (now := wait_until(marked, "an option is marked"))[-1].startswith(option):
            self.press_until("Down", lambda: marked() != now, "the mark moves")
        time.sleep(1.5)  # A dialog that has just opened may show typed text without taking it.

    def type(self, text):
        """Returns once the text is shown, so that the next key is not taken for part of a paste."""
        shown = self.screen().count(text)
        self._tmux("send-keys", "-l", text)
        wait_until(lambda: self.screen().count(text) > shown, f"the screen shows {text!r}")

    def close(self):
        try:
            print(*filter(None, self.screen().splitlines()), sep="\n")  # pytest shows it if the test failed.
        finally:
            self._server.terminate()
            self._server.wait(PATIENCE)
