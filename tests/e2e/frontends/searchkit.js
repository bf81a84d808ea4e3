// InstantSearch's own widgets, without their HTML, on Searchkit.
import { createRequire } from "node:module";
import { serve } from "./serve.js";

// These packages' ES builds are for bundlers, and Node cannot load them.
const require = createRequire(import.meta.url);
const Searchkit = require("searchkit").default;
const createClient = require("@searchkit/instantsearch-client").default;
const instantsearch = require("instantsearch.js").default;
const connectors = require("instantsearch.js/cjs/connectors/index.js");

await serve(({ url, index, field, pageSize, operator }) => {
  const searchkit = new Searchkit({
    connection: { host: url },
    search_settings: {
      search_attributes: ["title", "body"],
      result_attributes: ["title"],
      highlight_attributes: ["title"],
      facet_attributes: [
        { attribute: field, field, type: "string" },
        { attribute: "colour", field: "colour", type: "string" },
      ],
    },
  });
  // The client turns a failure into an empty page, so it must be loud here.
  console.error = (...parts) => {
    throw new Error(parts.join(" "));
  };
  const search = instantsearch({
    indexName: index,
    searchClient: createClient(searchkit),
    future: { preserveSharedStateOnUnmount: true },
  });

  const shown = {};
  let onFacetSearch;
  const widget = (name, connect, options = {}) =>
    connect((state) => {
      shown[name] = state;
      if (state.isFromSearch) onFacetSearch();
    })(options);
  search.addWidgets([
    connectors.connectConfigure(() => {})({ searchParameters: { hitsPerPage: pageSize } }),
    widget("box", connectors.connectSearchBox),
    widget("hits", connectors.connectHits),
    widget("pages", connectors.connectPagination),
    widget("clear", connectors.connectClearRefinements),
    widget(field, connectors.connectRefinementList, { attribute: field, operator, limit: 50 }),
    widget("colour", connectors.connectRefinementList, { attribute: "colour" }),
  ]);

  const counts = (name) => Object.fromEntries(shown[name].items.map((item) => [item.value, item.count]));
  const view = () => ({
    total: shown.pages.nbHits,
    ids: shown.hits.items.map((hit) => hit.objectID),
    facets: { [field]: counts(field), colour: counts("colour") },
    selected: [field, "colour"].flatMap((name) =>
      shown[name].items.filter((item) => item.isRefined).map((item) => item.value),
    ),
  });
  const rendered = (act) =>
    new Promise((resolve) => {
      const onRender = () => {
        if (search.status !== "idle") return;
        search.removeListener("render", onRender);
        resolve(view());
      };
      search.on("render", onRender);
      act();
    });

  const started = rendered(() => search.start());
  return {
    search: (text) => started.then(() => rendered(() => shown.box.refine(text))),
    click: (facet, value) => rendered(() => shown[facet].refine(value)),
    page: (number) => rendered(() => shown.pages.refine(number - 1)),
    clear: () => rendered(() => shown.clear.refine()),
    search_facet: (facet, text) =>
      new Promise((resolve) => {
        onFacetSearch = () => resolve(view());
        shown[facet].searchForItems(text);
      }),
  };
});
