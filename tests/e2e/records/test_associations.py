"""Declaring entities and relations, and walking them."""


def link(subject, predicate, target):
    return {"subject": subject, "predicate": predicate, "object": target}


def declare(shim, entities=(), relations=(), **arguments):
    return shim.call("declare_associations", associations={"entities": entities, "relations": relations}, **arguments)


def names(shim, entity, **arguments):
    return [(row["name"], row["hops"]) for row in shim.call("traverse", entity=entity, **arguments)["entities"]]


def test_a_walk_goes_both_ways_and_says_where_it_stopped(shim):
    declare(shim, relations=[link("Mira", "leads", "Falcon"), link("Falcon", "Runs  ON", "Postgres")])
    declare(shim, [{"name": "postgres", "aliases": ["pg"]}], [link("Kite", "uses", "Postgres")])
    assert names(shim, "ＰＧ", max_hops=2) == [("Postgres", 0), ("Kite", 1), ("Falcon", 1), ("Mira", 2)]
    near = shim.call("traverse", entity="pg", limit=2)
    assert (near["entities_omitted"], near["bounds"]["omitted"]) == (1, ["max_hops", "limit"])
    assert [relation["predicate"] for relation in near["relations"]] == ["uses"]
    assert shim.call("traverse", entity="Mira", agent_id="other")["reason"] == "no_such_entity"


def test_declaring_again_adds_nothing_and_retracting_removes(shim):
    first = declare(shim, [{"name": "A"}], [link("A", "needs", "B")])
    again = declare(shim, [{"name": "a"}], [link("a", "Needs", "b")])
    assert again["relations"] == first["relations"]
    assert (first["entities"][0]["created"], again["entities"][0]["created"]) == (True, False)
    retract = {"relations": first["relations"]}
    assert declare(shim, retract=retract, agent_id="other")["retracted"]["relations"] == 0
    assert declare(shim, retract=retract)["retracted"]["relations"] == 1
    assert names(shim, "A") == [("A", 0)]


def test_bad_items_are_dropped_by_path_and_leave_nothing_behind(shim):
    foreign = shim.store("Not ours", agent_id="other")
    entities = [{"name": " "}, {"name": "Taken"}, {"name": "Otter", "aliases": ["taken", "Lutra"]}]
    result = declare(shim, entities, [link("Ghost", "p", f"mem:{foreign}")], anchor_ref=f"mem:{foreign}")
    dropped = [item["item"] for item in result["dropped"]]
    assert dropped == ["anchor_ref", "entities[0]", "entities[2].aliases[0]", "relations[0].object"]
    assert names(shim, "lutra") == [("Otter", 0)]
    assert names(shim, "Ghost") == []


def test_a_projects_aliases_stay_in_that_project(shim):
    declare(shim, [{"name": "Gateway"}])
    declare(shim, [{"name": "Gateway", "aliases": ["gw"]}], project_id="north")
    assert names(shim, "gw", project_id="north") == [("Gateway", 0)]
    assert names(shim, "gw", project_id="south") == []


def test_store_anchors_its_associations_and_a_delete_takes_them_along(store, shim):
    associations = {"entities": [{"name": "Falcon"}], "relations": [link("Falcon", "uses", "Zanzibarite")]}
    stored = shim.call("store", content="Falcon's storage", associations=associations)
    assert stored["associations"]["mentions"] == 1
    around = shim.call("traverse", entity="Falcon")
    assert around["entities"][0]["mentions"] == [around["relations"][0]["anchor_ref"]] == [f"mem:{stored['id']}"]
    other = shim.store("Falcon is slow", associations={"entities": [{"name": "Falcon"}]})
    shim.call("delete_memory", memory_id=stored["id"])
    around = shim.call("traverse", entity="Falcon")
    assert around["relations"] == []
    assert around["entities"][0]["mentions"] == [f"mem:{other}"]
    shim.call("delete_agent_data")
    assert names(shim, "Falcon") == []
