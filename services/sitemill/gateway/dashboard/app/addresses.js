// Spells the addresses of views and of files.

/** Parameters without a value are left out. */
export function withQuery(path, parameters = {}) {
  const query = String(new URLSearchParams(Object.entries(parameters).filter(([, value]) => value)));
  return query ? `${path}?${query}` : path;
}

function filePath(name, path) {
  const parts = path.split("/").map((part) => encodeURIComponent(part.replace(/^\.\.?$/, "_")));
  return `sites/${name}/files/${parts.join("/")}`;
}

export const jobAddress = (id) => `#/jobs/${id}`;
export const siteAddress = (name, tab, query) => withQuery(`#/sites/${name}${tab ? `/${tab}` : ""}`, query);
export const fileAddress = (name, path) => `#/${filePath(name, path)}`;
export const fileDownload = (name, path) => `v1/${filePath(name, path)}`;
export const siteDownload = (name) => `v1/sites/${name}/archive`;
