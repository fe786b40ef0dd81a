"""Sites whose pages are empty until a script has filled them."""

import json

import psutil

from tests.support.answers import Answer, page

SHELL = (
    "<!doctype html><title>App</title><noscript>You need to enable JavaScript to run this app.</noscript>"
    '<div id="app"></div><script src="/app.js"></script>'
)
_ROUTER = """
const show = async () => {
  const route = %s;
  const answer = await fetch("/data" + route + ".json");
  const { title, links } = await answer.json();
  document.title = title;
  const menu = links.map((link) => `<a href="%s${link}">${link}</a>`).join(" ");
  app.innerHTML = `<nav>${menu}</nav><main><h1>${title}</h1><p>All about ${title}.</p></main>`;
};
addEventListener("hashchange", show);
show();
"""


def script(code, **more):
    return Answer(code, type="text/javascript", **more)


def data(value, **more):
    return Answer(json.dumps(value), type="application/json", **more)


def app(links, mark=""):
    """Routes for an app whose pages are the keys of `links`. With a `mark`, "#" or "#!", it has hash routes."""
    route = f'location.hash.slice({len(mark)}) || "/"' if mark else "location.pathname"
    routes = {"/app.js": script(_ROUTER % (route, mark))} | dict.fromkeys(["/"] if mark else links, SHELL)
    return routes | {f"/data{path}.json": data({"title": f"Page {path}", "links": to}) for path, to in links.items()}


def scripted(code):
    """A shell with a script of its own, which may call `show(text)`."""
    show = "const show = (text) => { app.innerHTML = `<main><h1>${location.pathname}</h1><p>${text}</p></main>` };"
    return f'<!doctype html><title>App</title><div id="app"></div><script>{show}(async () => {{ {code} }})()</script>'


def home(**routes):
    """A static home page that links to each of these, at its name."""
    paths = {f"/{name}": route for name, route in routes.items()}
    return {"/": page("Home", *paths)} | paths


def browser_processes(pid=None, saying=""):
    """Playwright's and Chromium's processes below a process, or those of them with some words in their command."""
    found = []
    for child in psutil.Process(pid).children(recursive=True):
        try:
            command = " ".join(child.cmdline())
        except psutil.Error:
            continue
        if ("playwright" in command or "chrom" in command) and saying in command:
            found.append(child)
    return found
