// Words numbers, times and the names of options.

export const number = (value = 0) => value.toLocaleString("en");
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const decimal = (value) => value.toLocaleString("en", { maximumFractionDigits: value < 100 ? 1 : 0 });
export const compact = (value) => value.toLocaleString("en", { notation: "compact", maximumFractionDigits: 1 });
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const moment = (iso) => new Date(iso).toLocaleString("en", { dateStyle: "medium", timeStyle: "medium" });

export function bytes(size) {
  const power = Math.min(Math.floor(Math.log10(size || 1) / 3), 3);
  return `${decimal(size / 1000 ** power)} ${["B", "kB", "MB", "GB"][power]}`;
}

export function duration(seconds) {
  if (seconds < 0.9995) return `${Math.round(seconds * 1000)} ms`;
  if (seconds < 9.95) return `${decimal(seconds)} s`;
  const whole = Math.round(seconds);
  if (whole < 60) return `${whole} s`;
  if (whole < 3600) return `${Math.floor(whole / 60)} min ${whole % 60} s`;
  return `${Math.floor(whole / 3600)} h ${Math.floor(whole / 60) % 60} min`;
}

export function ago(iso) {
  const minutes = Math.floor((Date.now() - Date.parse(iso)) / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes} min ago`;
  if (minutes < 24 * 60) return `${Math.floor(minutes / 60)} h ago`;
  return new Date(iso).toLocaleDateString("en", { dateStyle: "medium" });
}

const LABELS = { urls: "Start URL", url: "Start URL", base_url: "Base URL", auth: "User and password" };

export const optionLabel = (name) => LABELS[name] ?? capital(name.replaceAll("_", " "));

/** The API's advice names flags of the command line; here they are the form's fields. */
export const withoutFlags = (text) =>
  text.replace(/(?<![\w-])--([a-z][a-z-]*)/g, (_, flag) => `“${optionLabel(flag.replaceAll("-", "_"))}”`);
