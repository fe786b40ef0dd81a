// Applies the chosen theme. It is no module, because it has to run before the first paint.

document.documentElement.dataset.theme = localStorage.getItem("theme") ?? "";
