from playwright.sync_api import expect

from leaderboard.pages.wording import clock


def test_players_i_follow_are_all_listed_and_kept_up_to_date(site, page, console_errors):
    me, late, *others = (site.player() for _ in range(18))
    for player in (late, *others):
        site.call("PUT", f"players/me/follows/{player.id}", by=me)
    for player in others:
        site.race(player)
    site.sign_in(page, me)
    # Small pages make the list follow its cursor.
    page.route(
        "**/ranking?following*",
        lambda route: route.continue_(url=route.request.url.replace("limit=200", "limit=7")),
    )
    page.goto(f"{site.url}/boards/{site.race1}", wait_until="networkidle")
    card = page.locator("#followed")
    expect(card.locator("li")).to_have_count(16)

    def refuse(route):
        route.fulfill(status=409, json={})

    page.route("**/ranking?following*", refuse)
    lap = site.race(late)
    expect(card.locator(".problem")).to_be_visible(timeout=30_000)
    page.route("**/boards/*me=*", lambda route: None)  # A refresh would also try again.
    page.unroute("**/ranking?following*", refuse)
    card.get_by_role("button", name="Try again", include_hidden=True).dispatch_event("click")
    expect(card.locator("li", has_text=late.name)).to_contain_text(clock(lap["time_ms"]))
    expect(card.locator(".problem")).to_be_hidden()
    assert all("409" in error for error in console_errors)
    console_errors.clear()
