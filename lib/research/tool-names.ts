/** Apart from the tools, so that asking whether an agent wants one loads none of their libraries. */
export const RESEARCH_TOOLS = { package: "search_package", url: "read_url", search: "search_web" };
