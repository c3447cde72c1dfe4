export const byId = (id) => document.getElementById(id);

// Children are nodes or plain text, so that nobody's words are ever read as markup.
export function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

export function post(url, fields = {}) {
  const headers = { "X-CSRFToken": byId("phone").dataset.csrf };
  return fetch(url, { method: "POST", headers, body: new URLSearchParams(fields), keepalive: true });
}
