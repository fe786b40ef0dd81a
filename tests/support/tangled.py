"""A seeded site with everything that makes order matter: cross links, redirects, duplicates and dead ends."""

import random

from tests.support.answers import page, redirect


def tangled_routes(seed, pages=60):
    chance = random.Random(seed)
    paths = ["/", *(f"/{chance.choice(['guide', 'api', 'blog'])}/p{n}" for n in range(1, pages))]
    routes = {}
    for n, path in enumerate(paths):
        children = paths[3 * n + 1 : 3 * n + 4]
        extras = [f"/moved/{n}", f"/copy/{n}", f"/gone/{n}"] if chance.random() < 0.2 else []
        routes[path] = page(f"Page {n}", *children, *chance.sample(paths, 2), *extras)
        if extras:
            routes[extras[0]] = redirect(chance.choice(paths))
            routes[extras[1]] = routes[path]
    return routes
