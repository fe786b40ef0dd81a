// Asks before something that cannot be undone.

import { h } from "./dom.js";

export function confirmed({ title, text, yes, no }) {
  const dialog = h("dialog", { class: "card", "aria-labelledby": "question" },
    h("h2", { id: "question" }, title),
    h("p", {}, text),
    h("div", { class: "actions" },
      h("button", { class: "button", onclick: () => dialog.close() }, no),
      h("button", { class: "button danger", onclick: () => dialog.close("yes") }, yes),
    ),
  );
  document.getElementById("view").append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    };
  });
}
