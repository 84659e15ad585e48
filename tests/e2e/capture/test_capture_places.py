"""Conversations that move, lose their folder, or go on in another file."""

from harness.capture import Claude, Codex, Copilot, digests, import_lines, new_id, projects, repository, said, save


def test_exchanges_inside_a_repository_belong_to_it_if_the_conversation_began_above(store, tmp_path):
    code = tmp_path / "code"
    shop, blog = repository(code / "shop", "me/shop"), repository(code / "blog", "me/blog")
    c = Claude(code)
    lines = [c.user("List my repositories, please"), c.assistant("Two")]
    lines += [c.user("Go into the shop"), c.assistant("In the shop", cwd=str(shop))]
    lines += [c.user("Now the blog, which is private", cwd=str(shop)), c.assistant("In the blog", cwd=str(blog))]
    import_lines(store, tmp_path / "t.jsonl", lines, stepwise=False)
    assert list(projects(store).values()) == [str(code)] * 2 + ["example.org/me/shop"] * 2 + ["example.org/me/blog"] * 2
    [digest] = digests(store)
    assert "blog" not in digest


def test_a_conversation_that_began_in_a_repository_stays_there(store, tmp_path):
    shop, blog = repository(tmp_path / "shop", "me/shop"), repository(tmp_path / "blog", "me/blog")
    c = Claude(shop)
    import_lines(store, tmp_path / "t.jsonl", [c.user("Here"), c.user("There", cwd=str(blog))], stepwise=True)
    assert set(projects(store).values()) == {"example.org/me/shop"}


def test_a_removed_worktree_is_known_by_its_pull_request_however_late(store, tmp_path):
    shop = repository(tmp_path / "shop", "me/shop")
    for folder, count in ((tmp_path / "gone", 450), (shop, 1)):
        c = Claude(folder)
        link = {"type": "pr-link", "prUrl": "https://example.org/acme/site/pull/4"}
        store.run(
            "import", save(tmp_path / f"{c.id}.jsonl", [*(c.user(f"{folder.name} {n}") for n in range(count)), link])
        )
    assert {(words.split()[0], project) for words, project in projects(store).items()} == {
        ("gone", "example.org/acme/site"),
        ("shop", "example.org/me/shop"),
    }


def test_codex_rolls_back_by_starting_another_file(store):
    c = Codex()

    def numbered(lines, first=0):
        return [line | {"ordinal": first + n} for n, line in enumerate(lines)]

    def segment(day, end, *exchange):
        header = c.header(history_base={"thread_id": c.id, "end_ordinal_exclusive": end})
        name = f"2026/03/0{day}/rollout-2026-03-0{day}T09-00-00-{c.id}_{new_id()}.jsonl"
        save(store.home / ".codex/sessions" / name, numbered([header, *c.exchange(*exchange)], end))

    kept = [c.header(), *c.exchange("Ask one", "Answer one")]
    save(c.path(store.home / ".codex"), numbered([*kept, *c.exchange("Ask wrong", "Answer wrong")]))
    fork = Codex()
    base = {"thread_id": c.id, "end_ordinal_exclusive": 1}
    save(fork.path(store.home / ".codex"), numbered([fork.header(history_base=base)], 1))
    store.run("import", "--history")
    assert len(said(store)) == 4
    segment(2, len(kept), "Ask still wrong", "Answer still wrong")
    store.run("import", "--history")
    segment(3, len(kept), "Ask two", "Answer two")
    store.run("import", "--history")
    assert said(store) == ["Ask one", "Answer one", "Ask two", "Answer two"]


def test_copilot_cli_rewinds_by_cutting_its_file_and_an_old_copy_erases_nothing(store, tmp_path):
    c = Copilot()
    path = c.path(store.home / ".copilot")
    kept = [c.header(), *c.exchange("Ask one", "Answer one")]
    save(path, [*kept, *c.exchange("Ask wrong", "Answer wrong")])
    store.run("import", "--history")
    whole = save(path, [*kept, *c.exchange("Ask two", "Answer two")]).read_text()
    path.write_text(whole[:-9])
    store.run("import", "--history")
    path.write_text(whole)
    store.run("import", "--history")
    for _ in range(2):
        store.run("import", save(c.path(tmp_path), kept))
    assert said(store) == ["Ask one", "Answer one", "Ask two", "Answer two"]
    assert '"copilot-cli"' in digests(store)[0]


def test_what_is_said_after_leaving_a_repository_is_not_its(store, tmp_path):
    code = tmp_path / "code"
    shop = repository(code / "shop", "me/shop")
    (code / "taxes").mkdir()
    c = Claude(code)
    lines = [c.user("Go into the shop"), c.assistant("In the shop", cwd=str(shop))]
    lines += [c.user("My salary", cwd=str(shop)), c.assistant("Noted", cwd=str(code / "taxes"))]
    import_lines(store, tmp_path / "t.jsonl", [*lines, c.line("ai-title", aiTitle="My salary")], stepwise=False)
    assert list(projects(store).values()) == ["example.org/me/shop"] * 2 + [str(code)] * 2
    assert "salary" not in digests(store)[0]
