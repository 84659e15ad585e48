// The entities that agents have declared, and what is known of the chosen one.

import { call } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { agent, params, scope, setParams } from "../lib/route.js";
import { network } from "../parts/network.js";
import { recordList } from "../parts/records.js";
import { command, empty, heading, live, section } from "../parts/widgets.js";

const MOST_MENTIONS = 20;
const EXAMPLE = { relations: [{ subject: "api", predicate: "uses", object: "queue" }] };

async function particulars(name, choose, signal) {
  if (!name)
    return h(
      "p.muted.section",
      "Choose an entity to see its relations, and the memories that mention it. Drag to move, scroll to zoom.",
    );
  const { entities, relations } = await call("Traverse", { ...scope(), entity: name, limit: 100 }, signal);
  const centre = entities.find((entity) => entity.hops === 0);
  if (!centre) return section(name, "No entity has this name or alias.");
  const end = (id) => {
    const entity = entities.find((other) => other.id === id);
    return entity === centre
      ? h("span.muted", centre.name)
      : h("button.link", { type: "button", onclick: () => choose(entity) }, entity?.name);
  };
  const refs = (centre.mentions ?? []).slice(0, MOST_MENTIONS);
  const { items } = refs.length ? await call("GetContents", { ...agent(), refs }, signal) : { items: [] };
  const own = relations.filter(({ subject, object }) => subject === centre.id || object === centre.id);
  return section(
    centre.name,
    centre.aliases && `Also ${centre.aliases.join(", ")}`,
    h(
      "ul.relations",
      own.map(({ subject, predicate, object }) =>
        h("li", end(subject), ` ${predicate.replaceAll("_", " ")} `, end(object)),
      ),
    ),
    items.length ? recordList(items) : h("p.muted", "No memory mentions it."),
  );
}

export function graph(lifetime) {
  let drawing;
  const choose = ({ name }) => {
    setParams({ entity: name === params().entity ? null : name });
    drawing?.highlight(params().entity);
    details.reload();
  };
  const details = live("div", lifetime, (signal) => particulars(params().entity, choose, signal));
  const picture = live(
    "div",
    lifetime,
    async (signal) => {
      const { around } = params();
      const {
        entities,
        relations,
        entities_omitted: omitted,
      } = await (around
        ? call("Traverse", { ...scope(), entity: around, max_hops: 2, limit: 100 }, signal)
        : call("GetGraph", scope(), signal));
      if (!entities.length) {
        return around
          ? empty("search", "No such entity", "Give its whole name, or one of its aliases.")
          : empty(
              "graph",
              "No entities yet",
              "Remora extracts none by itself, and recall needs none. To say how two things relate:",
              command(`remora call declare_associations '${JSON.stringify({ associations: EXAMPLE })}'`),
            );
      }
      drawing = network(entities, relations, choose);
      drawing.highlight(params().entity);
      const shown = `${count(entities.length, "entity", "entities")}, ${count(relations.length, "relation")}`;
      return [
        h("div.caption", omitted ? `${shown}. Look up a name to reach the other ${omitted}.` : shown),
        h("div.columns", drawing, details),
      ];
    },
    { follows: false },
  );
  const box = h("input", {
    type: "search",
    value: params().around,
    placeholder: "Look up an entity",
    "aria-label": "Look up an entity",
    onchange: () => {
      setParams({ around: box.value.trim() || null, entity: box.value.trim() || null });
      picture.reload();
      details.reload();
    },
  });
  return [heading("Graph", "How the things in your projects relate.", box), picture];
}
