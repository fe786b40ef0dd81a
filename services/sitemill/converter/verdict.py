"""Tells the pages that are not content: checks for bots, soft 404s, search forms and shells that scripts fill.

Each test needs the page to say little else, so an article about any of these is kept.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from turbohtml import Document, Element, Text

from sitemill.converter.draft import Verdict, one_line
from sitemill.converter.title import HEADINGS, title_parts
from sitemill_shared.reasons import Reason

_SHORT_PAGE = 4000
"""Characters of content, links and white space included, above which a page is not looked at."""
_MESSAGE = 400
"""Characters besides headings and links that an error or a form may have."""
_SENTENCE = 160
_CHALLENGE_MESSAGE = 1200

_SORRY = r"(?:(?:o+ps|whoops|sorry|we.re sorry|uh.oh|oh no|hmm+)\W+)*"
_CODE = r"(?:(?:http |error |fehler |erreur )?\W?404\W?(?: error)?)"
_GONE = (
    r"(?:(?:the |this |that )?(?:requested )?(?:page|file|url|document|content|article|product)"
    r"(?: (?:that )?you(?:.re| are| were|.ve| have)? (?:looking for|requested|tried to \w+))?"
    r" (?:(?:was |is )?not found|(?:could|can) ?(?:not|n?.t) be found|does ?n.t exist|no longer exists)"
    r"|(?:we )?(?:could|can) ?(?:not|n?.t) (?:seem to )?find (?:the|this|that) page(?: you.{1,6} looking for)?"
    r"|seite (?:wurde )?nicht gefunden|page (?:introuvable|non trouvée)|p[áa]gina n(?:o|ão|on) (?:encontrada|trovata)"
    r"|pagina niet gevonden|nie znaleziono strony|страница не найдена|页面(?:不存在|未找到)|找不到(?:页面|網頁)"
    r"|(?:お探しの)?ページ[がは]見つかりません(?:でした)?|페이지를 찾을 수 없습니다)"
)
_MISSING_TITLE = rf"{_SORRY}(?:{_CODE}|(?:{_CODE}\W*|error\W+)?(?:{_GONE}|not found|nothing found)(?:\W*{_CODE})?)\W*"
_MISSING_TEXT = rf"{_SORRY}(?:{_CODE}\W*)?{_GONE}"
_CHECK = (
    r"(?:please )?(?:verify(?:ing)?|confirm|prove|making sure) (?:that )?you(?:.re| are) "
    r"(?:(?:a )?human|not a (?:ro)?bot)|checking (?:your browser|if the site connection is secure)"
    r"|(?:please )?complete the (?:security check|captcha) to (?:access|continue)"
    r"|enable javascript and cookies to continue"
)
_CHECK_TITLE = (
    rf"(?:(?:{_CHECK})(?: before accessing.*| to continue)?|just a moment|one moment, please|attention required"
    r"|are you (?:a )?(?:human|robot)|(?:human|bot) verification|robot check|pardon our interruption|ddos-guard"
    r"|vercel security checkpoint|client challenge)\W*"
)
_CHECK_PARTS = (
    "#challenge-form, #challenge-running, #challenge-error-text, #cf-challenge-running, #px-captcha, "
    "#anubis_challenge, [src*='captcha-delivery.com'], iframe[src*=_Incapsula_Resource]"
)
_CAPTCHAS = ".g-recaptcha, .h-captcha, .cf-turnstile"
_SEARCH_TITLE = (
    r"(?:(?:site )?search(?: results| page| (?:the |this )?(?:site|docs|documentation))?|suche|搜索|検索)\W*"
)
_GENERATED_TITLE = f"{_MISSING_TITLE}|{_SEARCH_TITLE}"
"""A known generator makes no other page that is not content."""
_SEARCH_FIELDS = "input:is([type=search], [name=q], [name=s], [name=query], [name=search]), [role=search] input"
_SCRIPTS = "script:is(:not([type]), [type=''], [type=module], [type*=javascript i])"
_MOUNT_POINTS = (
    "#root, #app, #__next, #__nuxt, #___gatsby, #__docusaurus, #svelte, #q-app, #react-root, #swagger-ui, #content, "
    "#main, app-root, redoc, rapi-doc, router-view, main, [role=main], [ng-app], [ng-view], [data-reactroot]"
)
_NOTICE = (
    r"\W*(?:(?:loading|initiali[sz]ing)(?:,? \w+){0,3}|加载中|読み込み中) ?(?:…|\.\.+)?$"
    r"|(?:loading\W+)?(?:please wait|one moment)(?:,? \w+){0,6}\W*$"
    r"|.*(?:(?:enable|turn on|activate|without) javascript|(?:app|site|page|application) (?:requires|needs) javascript"
    r"|javascript (?:is |must be |needs to be )(?:required|disabled|not enabled|enabled|turned off))"
)
_SMALL_PRINT = r"\W*$|©|copyright\b|.*all rights reserved"
_CHROME = "nav, header, footer, aside, [role=navigation]"
_NOT_OWN = f"a, h1, h2, h3, h4, h5, h6, label, {_CHROME}"


@dataclass
class Evidence:
    """A page's cleaned content, and a way to see the page as it came."""

    root: Element
    text: str
    title: str
    declared_title: str
    exact: bool
    original: Callable[[], Document]

    @cached_property
    def document(self) -> Document:
        return self.original()

    @cached_property
    def own_lines(self) -> list[str]:
        """What the page says besides its headings, links and chrome, as far as any test needs to read."""
        lines, size = [], 0
        for node in self.root.descendants:
            if isinstance(node, Text) and not node.data.isspace() and node.parent and not node.parent.closest(_NOT_OWN):
                lines.append(one_line(node.data))
                if (size := size + len(lines[-1])) > _CHALLENGE_MESSAGE:
                    break
        return lines

    @cached_property
    def own_text(self) -> str:
        return " ".join(self.own_lines)

    def title_like(self, pattern: str) -> str:
        """The title, a part of `<title>` or the first heading, whichever is wholly of this pattern."""
        names = [self.title, *title_parts(self.declared_title)[:1]]
        if self.title in ("", *title_parts(self.declared_title)[-1:]):  # which may be the site's name
            heading = next(self.root.iter_elements(HEADINGS), None)
            names.append(one_line(heading.text) if heading else "")
        return next((name for name in names if re.fullmatch(pattern, name, re.IGNORECASE)), "")


def judge(page: Evidence, keep_boilerplate: bool) -> Verdict | None:
    """Why a page is not content, or None if it is."""
    if len(page.text) > _SHORT_PAGE or next(page.root.iter_elements("pre"), None):
        return None
    if page.exact and (len(page.text) > 2 * _MESSAGE or (page.title and not page.title_like(_GENERATED_TITLE))):
        return None
    if not page.exact and _is_challenge(page):
        return Verdict(Reason.CHALLENGE, page.title)
    if not keep_boilerplate:
        if _is_soft_404(page):
            return Verdict(Reason.SOFT_404, page.title)
        if _is_search_form(page):
            return Verdict(Reason.SEARCH_FORM)
    return Verdict(Reason.NEEDS_SCRIPTS) if needs_scripts(page) else None


def needs_scripts(page: Evidence) -> bool:
    """Whether a page is a shell: it has scripts, and shows only notices, or chrome around an empty mount point."""
    if page.exact and page.title:
        return False
    if not all(_is_notice(line) or re.match(_SMALL_PRINT, line, re.IGNORECASE) for line in page.own_lines):
        return False
    document = page.document
    if not document.select_one(_SCRIPTS) or document.select_one("frameset"):
        return False
    listed = [link for link in page.root.select("a") if not link.closest(_CHROME)]
    if len(listed) > 2 and document.select_one("h1"):  # an index, with a widget beside it
        return False
    if any(map(_is_notice, page.own_lines)) or any(map(_is_unfilled, document.select(_MOUNT_POINTS))):
        return True
    if page.text:
        return _is_notice(one_line(page.text))
    return not document.select_one("body :is(h1, img, iframe, video, embed, object):not(noscript *)")


def _is_notice(line: str) -> bool:
    return len(line) <= _SENTENCE and re.match(_NOTICE, line, re.IGNORECASE) is not None


def _is_unfilled(mount: Element) -> bool:
    text = one_line(mount.remove("noscript, style, template").text)
    return (not text and not mount.select_one("img[alt], iframe, video")) or _is_notice(text)


def _is_challenge(page: Evidence) -> bool:
    said = page.own_text
    if len(said) > _CHALLENGE_MESSAGE:
        return False
    titled = page.title_like(_CHECK_TITLE)
    lines = [*page.own_lines, *(one_line(heading.text) for heading in page.root.iter_elements("h2"))]
    asks = any(re.match(f"(?:.*please )?(?:{_CHECK})", line, re.IGNORECASE) for line in lines)
    if titled and (len(said) <= _SENTENCE or asks or page.document.select_one(f"{_CHECK_PARTS}, {_CAPTCHAS}")):
        return True
    if asks and len(said) <= _MESSAGE:  # unless it is one field of a longer form
        return not page.document.select_one("textarea, input:is([type=email], [type=password])")
    return len(said) <= _SENTENCE and not page.root.select_one("a") and bool(page.document.select_one(_CHECK_PARTS))


def _is_soft_404(page: Evidence) -> bool:
    said = page.own_text
    if len(said) > _MESSAGE or page.root.select_one("table"):
        return False
    if page.title_like(_MISSING_TITLE):
        return not page.exact or len(said) <= _SENTENCE
    return len(said) <= _SENTENCE and re.match(_MISSING_TEXT, said, re.IGNORECASE) is not None


def _is_search_form(page: Evidence) -> bool:
    """A form with its results, which are links, is a listing."""
    titled = page.title_like(_SEARCH_TITLE)
    if len(page.text) > 2 * _MESSAGE or (page.text and not titled) or len(page.root.select("a")) > 2:
        return False
    body = page.document.select_one("body")
    if body is None or len(page.own_text) > _MESSAGE:
        return False
    if titled and body.select_one("#search-results, #mkdocs-search-results"):
        return True
    fields = body.select("input" if titled and not page.own_text else _SEARCH_FIELDS)
    return any(not field.closest(_CHROME) for field in fields)
