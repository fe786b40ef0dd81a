// Makes a form's field from an option's schema in the OpenAPI document.

import { h } from "./dom.js";
import { capital, optionLabel, withoutFlags } from "./format.js";

/** `read()` gives the value for the API, which alone judges it, or undefined for the default. */
export function optionField(name, schema, given, { help = schema.description, placeholder } = {}) {
  const id = `option-${name}`;
  const [control, read] = controlFor(name, schema, given);
  const problem = h("p", { id: `${id}-problem`, class: "problem" });
  const hint = placeholder ?? String(schema.default ?? "");
  Object.assign(control, { id, placeholder: hint, spellcheck: false, autocapitalize: "none" });
  control.setAttribute("aria-describedby", `${id}-problem ${id}-help`);
  const label = h("label", { for: id }, optionLabel(name));
  const element = h("div", { class: control.type === "checkbox" ? "field switch" : "field" },
    label, control, problem, h("p", { id: `${id}-help`, class: "help" }, withoutFlags(help)),
  );

  function complain(text) {
    problem.textContent = capital(withoutFlags(text));
    control.ariaInvalid = text ? "true" : null;
    if (!text) return;
    element.closest("details")?.setAttribute("open", "");
    control.focus();
    element.scrollIntoView({ block: "center" });
  }

  control.oninput = () => complain("");
  return { name, element, control, read, complain };
}

function controlFor(name, schema, given) {
  const forms = schema.anyOf ?? [schema];
  const takes = (...types) => forms.some((form) => types.includes(form.type));
  if (takes("boolean")) {
    const box = h("input", { type: "checkbox", checked: given === true });
    return [box, () => box.checked || undefined];
  }
  if (schema.enum) {
    const select = h("select", {}, schema.enum.map((value) => h("option", { selected: value === (given ?? schema.default) }, value)));
    return [select, () => select.value];
  }
  if (takes("array") && name !== "urls") {
    const area = h("textarea", { rows: 2 }, given?.join("\n"));
    return [area, () => some(area.value.split("\n"))];
  }
  const secret = schema.writeOnly && { type: "password", autocomplete: "new-password" };
  const input = h("input", { value: [given ?? []].flat().join(" "), ...secret });
  if (name === "urls") return [input, () => some(input.value.split(/\s+/))];
  return [input, () => {
    const text = input.value.trim();
    return text && takes("integer", "number") && Number.isFinite(Number(text)) ? Number(text) : text || undefined;
  }];
}

function some(texts) {
  const kept = texts.map((text) => text.trim()).filter(Boolean);
  return kept.length ? kept : undefined;
}
