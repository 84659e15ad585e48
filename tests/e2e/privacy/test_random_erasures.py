"""Plays random writes, erasures, copies and upkeep. Erased text is then nowhere, and nothing else is missing."""

import json
import random

import pytest
from harness import wait_until
from harness.talk import Talk, everything

STEPS = 70
PROJECTS = ["north", "south", "east"]


class Game:
    """Each statement is made of words of its own, and is known by its first."""

    def __init__(self, store, seed):
        self.store = store
        self.random = random.Random(seed)
        self.shim = store.shim()
        self.held = {}  # The statements that must be in the store.
        self.erased = set()
        self.chains = []  # Each memory's statements: its text, and those that it had before.
        self.talks = []
        self.exports = []
        self.backups = []

    def statement(self):
        words = ["".join(self.random.choices("bcdfghjklmnpqrtvwxz", k=9)) for _ in range(5)]
        self.held[words[0]] = " ".join(words).capitalize() + "."
        return words[0], self.held[words[0]]

    def erase(self, words):
        self.erased.update(words)
        for word in words:
            self.held.pop(word, None)

    def pick(self, status="all"):
        """A stored memory, and the words of its chain."""
        rows = self.shim.memories(status=status)
        if not rows:
            return None, None
        row = self.random.choice(rows)
        return row, next(chain for chain in self.chains if row["content"].split()[0].lower() in chain)

    def store_one(self):
        word, text = self.statement()
        self.shim.store(text, project_id=self.random.choice(["", *PROJECTS]))
        self.chains.append([word])

    def converse(self):
        talk = Talk(self.store, self.random.choice(PROJECTS))
        (first, prompt), (second, aside), (third, reply) = (self.statement() for _ in range(3))
        talk.user(f"{prompt} {aside}")
        if self.random.random() < 0.6:
            talk.call("store", content=prompt)
            talk.shim.close()
            self.chains.append([first])
        talk.agent(reply).capture()
        self.talks.append((talk, [first, second, third]))

    def edit(self):
        row, chain = self.pick("current")
        if row:
            word, text = self.statement()
            self.shim.call("update_memory", memory_id=row["id"], content=text)
            chain.append(word)

    def supersede(self):
        row, _ = self.pick("current")
        if row:
            word, text = self.statement()
            self.shim.store(text, project_id=row["project_id"], supersedes=[f"mem:{row['id']}"])
            self.chains.append([word])

    def delete(self):
        row, chain = self.pick()
        if row:
            self.shim.call("delete_memory", memory_id=row["id"])
            self.erase(chain)

    def forget_matching(self):
        if self.talks and (word := self.random.choice(self.talks)[1][1]) in self.held:
            self.store.run("forget", "--matching", word, "--yes")
            self.erase([word])

    def forget_conversation(self):
        if self.talks:
            talk, words = self.random.choice(self.talks)
            chain = next((chain for chain in self.chains if chain[0] == words[0]), [])
            if len(chain) <= 1 and any(word in self.held for word in words):
                self.store.run("forget", "--conversation", talk.id, "--yes")
                self.erase(words)

    def move(self):
        source, target = self.random.sample([*PROJECTS, *(str(self.store.home / name) for name in PROJECTS)], 2)
        self.store.run("project", "alias", source, target)

    def export(self):
        self.exports.append((f"{len(self.exports)}.jsonl", dict(self.held)))
        self.store.run("export", self.exports[-1][0])

    def import_one(self):
        if self.exports:
            name, held = self.random.choice(self.exports)
            assert "errors" not in self.store.run_json("import", name)
            self.held |= {word: text for word, text in held.items() if word not in self.erased}

    def back_up(self):
        if self.held:
            self.backups.append(f"{len(self.backups)}.bak")
            self.store.run("backup", self.backups[-1])

    def restore(self):
        """What was written since comes back from an export, as it would for a user who restored by mistake."""
        if self.backups:
            self.store.run("export", "latest.jsonl")
            self.store.run("restore", self.random.choice(self.backups))
            self.check_erased(everything(self.store))
            self.store.run("import", "latest.jsonl")

    def read_history_again(self):
        for talk, _ in self.talks:
            talk.path = talk.path.rename(talk.path.with_name(f"x{talk.path.name}"[-60:]))
        if self.talks:
            self.store.run("import", "--history")

    def consolidate(self):
        self.store.run("consolidate")

    def check_erased(self, text):
        assert [word for word in self.erased if word in text.lower()] == []

    def check(self):
        text = everything(self.store)
        self.check_erased(text)
        assert [statement for statement in self.held.values() if statement not in text] == []


MOVES = {
    Game.store_one: 3,
    Game.converse: 4,
    Game.edit: 2,
    Game.supersede: 2,
    Game.delete: 3,
    Game.forget_matching: 1,
    Game.forget_conversation: 1,
    Game.move: 1,
    Game.export: 2,
    Game.import_one: 2,
    Game.back_up: 1,
    Game.restore: 1,
    Game.read_history_again: 1,
    Game.consolidate: 1,
}


@pytest.mark.parametrize(("seed", "database"), [(1, "sqlite"), (2, "sqlite"), (3, "postgres")])
def test_erased_text_is_nowhere_and_nothing_else_is_missing(request, store, seed, database):
    if database == "postgres":
        postgres = request.getfixturevalue("postgres")
        store.configure(database_url=postgres.url(postgres.new_database()))
    game = Game(store, seed)
    for move in game.random.choices(list(MOVES), list(MOVES.values()), k=STEPS):
        print(move.__name__)
        move(game)
        game.check()

    assert game.erased
    assert game.held
    for word in game.erased:
        game.check_erased(json.dumps(game.shim.call("recall", query=word, deep=True)["messages"]))
        wait_until(lambda word=word: not store.files_holding(word[1:]), "the text has left the files")
    for project in PROJECTS:
        game.check_erased(Talk(store, project).hooks.start())
