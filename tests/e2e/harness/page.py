"""Using the dashboard's page."""


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def visit(page, section):
    page.get_by_role("navigation").get_by_role("link", name=section).click()


def texts(page):
    return page.locator("main .list .text:visible")


def open_on(page, dashboard, section):
    page.goto(dashboard.url)
    visit(page, section)
