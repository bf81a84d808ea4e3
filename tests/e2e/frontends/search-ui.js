// Search UI's driver, which its React components only display, on the Elasticsearch connector.
import { SearchDriver } from "@elastic/search-ui";
import ElasticsearchConnector from "@elastic/search-ui-elasticsearch-connector";
import { serve } from "./serve.js";

await serve(({ url, index, field, pageSize, operator }) => {
  const driver = new SearchDriver({
    apiConnector: new ElasticsearchConnector({ host: url, index }),
    trackUrlState: false,
    initialState: { resultsPerPage: pageSize },
    searchQuery: {
      search_fields: { title: {}, body: {} },
      result_fields: { title: { raw: {} }, body: { snippet: {} } },
      facets: { [field]: { type: "value", size: 50 }, colour: { type: "value" } },
      disjunctiveFacets: operator === "or" ? [field, "colour"] : ["colour"],
    },
  });
  const filterTypes = { [field]: operator === "or" ? "any" : "all", colour: "any" };

  const counts = (state, name) =>
    Object.fromEntries((state.facets[name]?.[0].data ?? []).map((item) => [item.value, item.count]));
  const view = (state) => ({
    total: state.totalResults,
    ids: state.results.map((result) => result.id.raw),
    facets: { [field]: counts(state, field), colour: counts(state, "colour") },
    selected: state.filters.flatMap((filter) => filter.values),
  });
  const answered = (act) =>
    new Promise((resolve, reject) => {
      const before = driver.getState().rawResponse;
      const onChange = (state) => {
        if (state.error) reject(new Error(state.error));
        if (state.isLoading || state.rawResponse === before) return;
        driver.unsubscribeToStateChanges(onChange);
        resolve(view(state));
      };
      driver.subscribeToStateChanges(onChange);
      act(driver.getActions());
    });

  const isSelected = (facet, value) =>
    driver.getState().filters.some((filter) => filter.field === facet && filter.values.includes(value));
  return {
    search: (text) => answered((actions) => actions.setSearchTerm(text)),
    click: (facet, value) =>
      answered((actions) =>
        actions[isSelected(facet, value) ? "removeFilter" : "addFilter"](facet, value, filterTypes[facet]),
      ),
    page: (number) => answered((actions) => actions.setCurrent(number)),
    clear: () => answered((actions) => actions.clearFilters()),
  };
});
