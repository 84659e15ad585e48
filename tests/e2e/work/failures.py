"""Model-written failures in the formats of pytest, cargo, tsc, go and gcc, by a writer who had not seen how errors
are found or compared.

Each of FAILURES has a fix, and is printed `again` with other folders, files, lines, addresses and times. None of NEW
is one of those, though most differ from one only in a symbol, a module, a type or a test.
"""

from typing import NamedTuple


class Failure(NamedTuple):
    command: str
    output: str
    again: str
    ran: list[str]  # The commands of its fix.
    edited: list[str]  # And the files.


class Place(NamedTuple):
    """All that differs between two sightings of a failure."""

    root: str
    package: str
    file: str
    line: int
    column: int
    address: str
    seconds: str
    number: int  # A process, a hash or a count.

    @property
    def py(self):
        return f"tests/{self.package}/test_{self.file}.py"

    @property
    def rs(self):
        return f"src/{self.package}/{self.file}.rs"

    @property
    def ts(self):
        return f"src/{self.package}/{self.file}.ts"

    @property
    def go(self):
        return f"internal/{self.package}/{self.file}.go"

    @property
    def go_package(self):
        return f"example.org/bakery/internal/{self.package}"

    @property
    def c(self):
        return f"src/{self.package}/{self.file}.c"

    @property
    def cc(self):
        return f"{self.c}c"


FIRST = Place("/home/dana/bakery", "orders", "basket", 42, 9, "7f3a9c1d2e50", "0.31", 48213)
AGAIN = Place("/srv/build/wt-2/bakery", "checkout", "totals", 117, 21, "7fe04b77a910", "1.87", 907)
OTHER = Place("/home/dana/bakery", "stock", "shelf", 8, 5, "7f11d0c4b3a0", "0.09", 5120)


# pytest


def banner(words, fill="="):
    return f" {words} ".center(80, fill)


def pytest_run(p, collected, *parts):
    head = [banner("test session starts"), "platform linux -- Python 3.11.2, pytest-8.3.4, pluggy-1.5.0"]
    head += [f"rootdir: {p.root}", "configfile: pyproject.toml", "plugins: anyio-4.7.0, cov-6.0.0", collected, ""]
    return "\n".join([*head, *parts, ""])


def pytest_import(statement, error):
    return lambda p: pytest_run(
        p,
        f"collected {p.line} items / 1 error",
        banner("ERRORS"),
        banner(f"ERROR collecting {p.py}", "_"),
        f"ImportError while importing test module '{p.root}/{p.py}'.",
        "Hint: make sure your test modules/packages have valid Python names.",
        "Traceback:",
        "/usr/lib/python3.11/importlib/__init__.py:126: in import_module",
        "    return _bootstrap._gcd_import(name[level:], package, level)",
        f"{p.py}:{p.column}: in <module>",
        f"    {statement}",
        f"E   {error.format(p=p)}",
        banner("short test summary info"),
        f"ERROR {p.py}",
        banner("Interrupted: 1 error during collection", "!"),
        banner(f"1 error in {p.seconds}s"),
    )


def pytest_failure(test, statement, kind, *explanation):
    def output(p):
        lines = [line.format(p=p) for line in explanation]
        summary = f"FAILED {p.py}::{test} - {lines[0]}"
        return pytest_run(
            p,
            f"collected {p.column + 1} items",
            f"{p.py} {'.' * p.column}F".ljust(73) + " [100%]",
            "",
            banner("FAILURES"),
            banner(test, "_"),
            "",
            f"shop = <bakery.shop.Shop object at 0x{p.address}>",
            "",
            f"    def {test}(shop):",
            '        order = shop.order("rye", count=3)',
            f">       {statement}",
            *(f"E       {line}" for line in lines),
            "",
            f"{p.py}:{p.line}: {kind}",
            banner("Captured log call", "-"),
            f"INFO     bakery.shop:shop.py:{p.column} opened order {p.number}",
            banner("short test summary info"),
            summary if len(summary) <= 80 else summary[:77] + "...",
            banner(f"1 failed, {p.column} passed in {p.seconds}s"),
        )

    return output


def pytest_raises(test, statement, kind, message):
    return pytest_failure(test, statement, kind.rpartition(".")[2], f"{kind}: {message}")


def pytest_assert(test, expression, found, wanted):
    where = f" +  where {found} = <bakery.order.Order object at 0x{{p.address}}>.{expression}"
    statement = f"assert order.{expression} == {wanted}"
    return pytest_failure(test, statement, "AssertionError", f"assert {found} == {wanted}", where)


def pytest_fixture(test, fixture):
    return lambda p: pytest_run(
        p,
        "collected 3 items",
        f"{p.py} ..E".ljust(73) + " [100%]",
        "",
        banner("ERRORS"),
        banner(f"ERROR at setup of {test}", "_"),
        f"file {p.root}/{p.py}, line {p.line}",
        f"  def {test}({fixture}):",
        f"E       fixture '{fixture}' not found",
        ">       available fixtures: anyio_backend, cache, capfd, caplog, capsys, cov, monkeypatch, shop, tmp_path",
        ">       use 'pytest --fixtures [testpath]' for help on them.",
        "",
        f"{p.root}/{p.py}:{p.line}",
        banner("short test summary info"),
        f"ERROR {p.py}::{test}",
        banner(f"2 passed, 1 error in {p.seconds}s"),
    )


def pytest_usage(argument):
    return lambda p: (
        "ERROR: usage: pytest [options] [file_or_dir] [file_or_dir] [...]\n"
        f"pytest: error: unrecognized arguments: {argument}\n"
        f"  inifile: {p.root}/pyproject.toml\n  rootdir: {p.root}\n\n"
    )


# cargo


def compiling(p):
    return f"   Compiling serde v1.0.217\n   Compiling thiserror v2.0.9\n   Compiling bakery v0.4.1 ({p.root})\n"


def rustc(code, message, source, marked, label):
    def output(p):
        gap = " " * len(str(p.line))
        marks = " " * source.index(marked) + "^" * len(marked)
        return f"""{compiling(p)}warning: unused import: `std::fmt`
 --> {p.rs}:1:5
  |
1 | use std::fmt;
  |     ^^^^^^^^
  |
  = note: `#[warn(unused_imports)]` on by default

error[{code}]: {message}
{gap}--> {p.rs}:{p.line}:{p.column}
{gap} |
{p.line} |     {source}
{gap} |     {marks} {label}

For more information about this error, try `rustc --explain {code}`.
warning: `bakery` (lib) generated 1 warning
error: could not compile `bakery` (lib) due to 1 previous error; 1 warning emitted
"""

    return output


def rust_import(crate, item):
    label = f"use of undeclared crate or module `{crate}`"
    return rustc("E0432", f"unresolved import `{crate}`", f"use {crate}::{item};", crate, label)


def rust_types(wanted, found, call):
    return rustc("E0308", "mismatched types", f"order.set({call});", call, f"expected `{wanted}`, found `{found}`")


def rust_trait(kind, trait):
    label = f"the trait `{trait}` is not implemented for `{kind}`"
    return rustc("E0277", f"the trait bound `{kind}: {trait}` is not satisfied", "save(&item)?;", "&item", label)


def rust_moved(name):
    label = "value borrowed here after move"
    return rustc("E0382", f"borrow of moved value: `{name}`", f"log(&{name});", f"&{name}", label)


def cargo_test(test, panic):
    return lambda p: (
        f"""{compiling(p)}    Finished `test` profile [unoptimized + debuginfo] target(s) in {p.seconds}s
     Running unittests src/lib.rs (target/debug/deps/bakery-{p.address}c41e)

running 3 tests
test tests::parses_an_error_reply ... ok
test tests::{test} ... FAILED
test tests::starts_empty ... ok

failures:

---- tests::{test} stdout ----

thread 'tests::{test}' panicked at {p.rs}:{p.line}:{p.column}:
{panic}
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace


failures:
    tests::{test}

test result: FAILED. 2 passed; 1 failed; 0 ignored; 0 measured; 0 filtered out; finished in {p.seconds}s

error: test failed, to rerun pass `--lib`
"""
    )


def cargo_link(library):
    return lambda p: (
        f"""{compiling(p)}error: linking with `cc` failed: exit status: 1
  |
  = note: LC_ALL="C" PATH="/usr/local/bin:/usr/bin" VSLANG="1033" "cc" "-m64" "/tmp/rustc{p.number}/symbols.o" \
"{p.root}/target/debug/deps/bakery-{p.address}.rcgu.o" "-Wl,--as-needed" "-Wl,-Bdynamic" "-l{library}" "-lgcc_s" "-lc" \
"-o" "{p.root}/target/debug/deps/bakery-{p.address}" "-Wl,--gc-sections" "-pie" "-nodefaultlibs"
  = note: /usr/bin/ld: cannot find -l{library}: No such file or directory
          collect2: error: ld returned 1 exit status

error: could not compile `bakery` (bin "bakery") due to 1 previous error
"""
    )


def cargo_build_script(crate, version, library):
    return lambda p: (
        f"""   Compiling pkg-config v0.3.31
   Compiling {crate} v{version}
error: failed to run custom build command for `{crate} v{version}`

Caused by:
  process didn't exit successfully: `{p.root}/target/debug/build/{crate}-{p.address}/build-script-build` \
(exit status: 101)
  --- stdout
  cargo:rerun-if-env-changed=PKG_CONFIG_PATH
  cargo:rerun-if-env-changed=PKG_CONFIG_SYSROOT_DIR

  --- stderr
  thread 'main' panicked at {p.root}/vendor/{crate}/build.rs:{p.line}:{p.column}:
  pkg-config exited with status code 1
  > PKG_CONFIG_ALLOW_SYSTEM_CFLAGS=1 pkg-config --libs --cflags {library}

  The system library `{library}` required by crate `{crate}` was not found.
  note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace
warning: build failed, waiting for other jobs to finish...
"""
    )


def cargo_version(crate, wanted, found):
    return lambda p: (
        f"""    Updating crates.io index
error: failed to select a version for the requirement `{crate} = "^{wanted}"`
candidate versions found which didn't match: {found}, ...
location searched: crates.io index
required by package `bakery v0.4.1 ({p.root})`
"""
    )


# tsc


def tsc(code, message, *details):
    """As in a pipe, and under npm."""
    rest = "".join(f"  {line}\n" for line in details)
    return lambda p: (
        f"\n> bakery@0.4.1 build\n> tsc -p .\n\n{p.ts}({p.line},{p.column}): error TS{code}: "
        f"{message.replace('ROOT', p.root)}\n{rest}"
    )


def tsc_pretty(code, message, source, marked):
    """As on a terminal."""

    def output(p):
        gap, marks = " " * len(str(p.line)), " " * source.index(marked) + "~" * len(marked)
        return (
            f"\x1b[96m{p.ts}\x1b[0m:\x1b[93m{p.line}\x1b[0m:\x1b[93m{p.column}\x1b[0m - \x1b[91merror\x1b[0m"
            f"\x1b[90m TS{code}: \x1b[0m{message}\n\n\x1b[7m{p.line}\x1b[0m {source}\n"
            f"\x1b[7m{gap}\x1b[0m \x1b[91m{marks}\x1b[0m\n\n\nFound 1 error in {p.ts}\x1b[90m:{p.line}\x1b[0m\n\n"
        )

    return output


def ts_module(name):
    return tsc(2307, f"Cannot find module '{name}' or its corresponding type declarations.")


def ts_declaration(name):
    return tsc(
        7016,
        f"Could not find a declaration file for module '{name}'. 'ROOT/node_modules/{name}/index.js' implicitly has "
        "an 'any' type.",
        f"Try `npm i --save-dev @types/{name}` if it exists or add a new declaration (.d.ts) file containing "
        f"`declare module '{name}';`",
    )


def ts_property(name, kind):
    return tsc_pretty(2339, f"Property '{name}' does not exist on type '{kind}'.", f"  return item.{name};", name)


def ts_argument(found, wanted):
    message = f"Argument of type '{found} | undefined' is not assignable to parameter of type '{wanted}'."
    return tsc(2345, message, f"Type 'undefined' is not assignable to type '{wanted}'.")


def ts_missing(name, kind):
    return tsc(2741, f"Property '{name}' is missing in type '{{ id: string; }}' but required in type '{kind}'.")


def ts_undefined(name):
    return tsc_pretty(18048, f"'{name}' is possibly 'undefined'.", f"  send({name}.id);", name)


def ts_global(name, types, package):
    advice = f"Do you need to install type definitions for {types}? Try `npm i --save-dev @types/{package}`."
    return tsc(2580 if package == "node" else 2581, f"Cannot find name '{name}'. {advice}")


def ts_option(name):
    return lambda p: (
        f"packages/{p.package}/tsconfig.json({p.line},{p.column}): error TS5023: Unknown compiler option '{name}'.\n"
    )


# go


def go_build(message):
    return lambda p: f"# {p.go_package}\n{p.go}:{p.line}:{p.column}: {message}\n"


def go_type(name, found, wanted, function):
    return go_build(f"cannot use {name} (variable of type {found}) as {wanted} value in argument to {function}")


def go_module(module):
    return lambda p: (
        f"go: downloading golang.org/x/text v0.21.0\n{p.go}:{p.column}:2: no required module provides package "
        f"{module}; to add it:\n\tgo get {module}\n"
    )


def go_sum(module):
    return lambda p: (
        f"{p.go}:{p.column}:2: missing go.sum entry for module providing package {module} (imported by "
        f"{p.go_package}); to add:\n\tgo get {p.go_package}\n"
    )


def go_run(p, body):
    return (
        f"?   \texample.org/bakery/cmd/till\t[no test files]\nok  \texample.org/bakery/internal/errors\t(cached)\n"
        f"{body}FAIL\t{p.go_package}\t{p.seconds}4s\nok  \texample.org/bakery/internal/menu\t0.0{p.column}s\nFAIL\n"
    )


def go_test(test, message):
    return lambda p: go_run(p, f"--- FAIL: {test} ({p.seconds}s)\n    {p.file}_test.go:{p.line}: {message}\nFAIL\n")


def go_panic(test, function, message, signal=False):
    def output(p):
        fault = f"[signal SIGSEGV: segmentation violation code=0x1 addr=0x18 pc=0x{p.address[-6:]}]\n" if signal else ""
        body = f"""--- FAIL: {test} (0.00s)
panic: {message} [recovered]
\tpanic: {message}
{fault}
goroutine {p.column} [running]:
testing.tRunner.func1.2({{0x{p.address[-6:]}, 0x6b2f10}})
\t/usr/local/go/src/testing/testing.go:1632 +0x230
panic({{0x{p.address[-6:]}?, 0x6b2f10?}})
\t/usr/local/go/src/runtime/panic.go:785 +0x132
{p.go_package}.{function}(0xc000{p.address[-6:]})
\t{p.root}/{p.go}:{p.line} +0x{p.column}d
{p.go_package}.{test}(0xc000{p.address[-6:]}?)
\t{p.root}/internal/{p.package}/{p.file}_test.go:{p.column} +0x45
created by testing.(*T).Run in goroutine 1
\t/usr/local/go/src/testing/testing.go:1743 +0x390
"""
        return go_run(p, body)

    return output


def go_version(wanted):
    return lambda p: f"go: {p.root}/go.mod requires go >= {wanted} (running go 1.22.6; GOTOOLCHAIN=local)\n"


NIL = "runtime error: invalid memory address or nil pointer dereference"


# gcc


def gcc(message, source, marked, function="int main()", cxx=True, kind="error", ending=""):
    def output(p):
        file, program = (p.cc, "g++ -std=c++17") if cxx else (p.c, "gcc -std=c11 -Werror")
        where = f"{file}: In function ‘{function}’:\n" if function else ""
        marks = " " * source.index(marked) + "^" + "~" * (len(marked) - 1)
        return (
            f"{program} -Wall -O2 -Iinclude -c {file} -o build/{p.file}.o\n{where}"
            f"{file}:{p.line}:{p.column}: {kind}: {message}\n{p.line:5} | {source}\n      | {marks}\n{ending}"
            f"make: *** [Makefile:{p.column}: build/{p.file}.o] Error 1\n"
        )

    return output


def gcc_header(header):
    message, ending = f"{header}: No such file or directory", "compilation terminated.\n"
    return gcc(message, f"#include <{header}>", f"<{header}>", None, False, "fatal error", ending)


def gcc_implicit(name):
    message = f"implicit declaration of function ‘{name}’ [-Werror=implicit-function-declaration]"
    ending = "cc1: all warnings being treated as errors\n"
    return gcc(message, f"  char *copy = {name}(label, 8);", name, "label_of", False, ending=ending)


def gcc_member(kind, name):
    return gcc(f"‘class {kind}’ has no member named ‘{name}’", f"  return item.{name}();", name)


def gcc_scope(name):
    return gcc(f"‘{name}’ was not declared in this scope", f"  wait_for({name});", name)


def gcc_link(*messages):
    return lambda p: (
        f"g++ build/main.o build/{p.file}.o -o build/till\n"
        + "".join(message.format(p=p) + "\n" for message in messages)
        + f"collect2: error: ld returned 1 exit status\nmake: *** [Makefile:{p.line}: build/till] Error 1\n"
    )


def gcc_undefined(symbol):
    return gcc_link(
        "/usr/bin/ld: build/{p.file}.o: in function `main':",
        f"{{p.file}}.cc:(.text+0x{{p.line:x}}): undefined reference to `{symbol}'",
    )


def gcc_twice(symbol):
    return gcc_link(
        f"/usr/bin/ld: build/{{p.file}}.o:(.bss+0x{{p.line:x}}): multiple definition of `{symbol}'; "
        "build/main.o:(.bss+0x0): first defined here"
    )


def gcc_sanitizer(fault, function):
    return lambda p: (
        f"""g++ -g -fsanitize=address {p.cc} -o build/check
./build/check
=================================================================
=={p.number}==ERROR: AddressSanitizer: {fault} on address 0x{p.address} at pc 0x55{p.address[2:]} \
bp 0x7ffc{p.address[4:]} sp 0x7ffc{p.address[4:]}
READ of size 4 at 0x{p.address} thread T0
    #0 0x55{p.address[2:]} in {function} {p.root}/{p.cc}:{p.line}
    #1 0x55{p.address[2:]} in main {p.root}/{p.cc}:{p.line + 60}
    #2 0x{p.address} in __libc_start_call_main ../sysdeps/nptl/libc_start_call_main.h:58

SUMMARY: AddressSanitizer: {fault} {p.root}/{p.cc}:{p.line} in {function}
=={p.number}==ABORTING
make: *** [Makefile:{p.column}: check] Error 1
"""
    )


def failure(command, output, ran=None, edited=None):
    return Failure(command, output(FIRST), output(AGAIN), [ran] if ran else [], [edited] if edited else [])


def no_module(name):
    return pytest_import(f"import {name}", f"ModuleNotFoundError: No module named '{name}'")


def no_name(name, module):
    error = f"ImportError: cannot import name '{name}' from '{module}' ({{p.root}}/.venv/{module}/__init__.py)"
    return pytest_import(f"from {module} import {name}", error)


def no_column(column):
    return pytest_raises(
        "test_saves_an_order", "shop.save(order)", "sqlite3.OperationalError", f"no such column: {column}"
    )


def no_key(key):
    return pytest_raises("test_sends_a_receipt", "shop.send_receipt(order)", "KeyError", f"'{key}'")


def no_keyword(name):
    message = f"Shop.refund() got an unexpected keyword argument '{name}'"
    return pytest_raises("test_refunds", f"shop.refund(order, {name}=True)", "TypeError", message)


def unequal(left, right):
    return f"assertion `left == right` failed\n  left: {left}\n right: {right}"


PYTEST, CARGO, TSC, GO, GO_TEST = "pytest", "cargo build", "npm run build", "go build ./...", "go test ./..."

FAILURES = [
    failure(PYTEST, no_module("yaml"), ran="pip install pyyaml"),
    failure(PYTEST, no_name("field_validator", "pydantic"), ran="pip install -U pydantic"),
    failure(PYTEST, pytest_assert("test_total_includes_tax", "total", 360, 385), edited="bakery/order.py"),
    failure(PYTEST, pytest_fixture("test_charges_the_card", "mocker"), ran="pip install pytest-mock"),
    failure("python -m pytest -x", no_column("orders.paid_at"), ran="alembic upgrade head"),
    failure("uv run pytest", no_key("SMTP_HOST"), edited="tests/conftest.py"),
    failure(PYTEST, no_keyword("partial"), edited="bakery/shop.py"),
    failure(PYTEST, pytest_usage("--numprocesses=4"), ran="pip install pytest-xdist"),
    failure(CARGO, rust_import("chrono", "Utc"), ran="cargo add chrono"),
    failure("cargo check", rust_types("u64", "i32", "count"), edited=FIRST.rs),
    failure(CARGO, rust_trait("Invoice", "Serialize"), edited="src/invoice.rs"),
    failure(CARGO, rust_moved("receipt"), edited=FIRST.rs),
    failure("cargo test", cargo_test("rounds_half_up", unequal(12, 13)), edited="src/money.rs"),
    failure(CARGO, cargo_link("pq"), ran="sudo apt-get install -y libpq-dev"),
    failure(CARGO, cargo_build_script("alsa-sys", "0.3.1", "alsa"), ran="sudo apt-get install -y libasound2-dev"),
    failure(CARGO, cargo_version("tokio", "2.0", "1.43.0, 1.42.0, 1.41.1"), edited="Cargo.toml"),
    failure(TSC, ts_module("zod"), ran="npm install zod"),
    failure(TSC, ts_declaration("express"), ran="npm i -D @types/express"),
    failure("npx tsc --pretty", ts_property("discount", "Order"), ran="npx prisma generate"),
    failure(TSC, ts_argument("string", "string"), edited=FIRST.ts),
    failure(TSC, ts_missing("currency", "Price"), edited="src/money.ts"),
    failure("npx tsc --pretty", ts_undefined("session.user"), edited="src/auth.ts"),
    failure(TSC, ts_global("process", "node", "node"), ran="npm i -D @types/node"),
    failure("npx tsc -b", ts_option("verbatimModuleSyntax"), ran="npm i -D typescript@5"),
    failure(GO, go_build("undefined: pb.RefundRequest"), ran="buf generate"),
    failure(GO, go_type("count", "int", "int64", "ledger.Add"), edited=FIRST.go),
    failure(GO, go_module("github.com/google/uuid"), ran="go get github.com/google/uuid"),
    failure(GO, go_sum("golang.org/x/sync/errgroup"), ran="go mod tidy"),
    failure(GO_TEST, go_test("TestTotalWithCoupon", "Total() = 900, want 810"), edited="internal/orders/coupon.go"),
    failure(GO_TEST, go_panic("TestReserve", "(*Stock).Reserve", "assignment to entry in nil map"), edited=FIRST.go),
    failure(GO_TEST, go_panic("TestNotify", "(*Mailer).Send", NIL, True), edited="internal/orders/mailer.go"),
    failure(GO, go_version("1.23.0"), ran="go env -w GOTOOLCHAIN=auto"),
    failure("make", gcc_header("curl/curl.h"), ran="sudo apt-get install -y libcurl4-openssl-dev"),
    failure("make", gcc_implicit("strndup"), edited="Makefile"),
    failure("make -j4", gcc_member("Oven", "preheat"), edited="include/oven.h"),
    failure("make", gcc_scope("kProofMinutes"), edited="include/dough.h"),
    failure("make", gcc_undefined("sqlite3_open_v2"), edited="Makefile"),
    failure(
        "make", gcc_link("/usr/bin/ld: cannot find -lzstd: No such file or directory"), ran="apt install libzstd-dev"
    ),
    failure("make", gcc_twice("till_count"), edited="include/till.h"),
    failure("make check", gcc_sanitizer("heap-use-after-free", "Basket::Total() const"), edited=FIRST.cc),
]

_NEW = [
    (PYTEST, no_module("redis")),
    (PYTEST, no_name("url_quote", "werkzeug")),
    (PYTEST, pytest_assert("test_counts_loaves", "count", 2, 3)),
    (PYTEST, pytest_fixture("test_charges_the_card", "httpx_mock")),
    ("python -m pytest -x", no_column("customers.email")),
    ("uv run pytest", no_key("STRIPE_ACCOUNT")),
    (PYTEST, no_keyword("notify")),
    (PYTEST, pytest_raises("test_splits_the_bill", "order.split(0)", "ZeroDivisionError", "division by zero")),
    (CARGO, rust_import("regex", "Regex")),
    ("cargo check", rust_types("String", "&str", "name")),
    (CARGO, rust_trait("Customer", "Hash")),
    (CARGO, rust_moved("config")),
    ("cargo test", cargo_test("merges_equal_lines", unequal(2, 1))),
    (CARGO, cargo_link("sqlite3")),
    (CARGO, cargo_build_script("libudev-sys", "0.1.4", "libudev")),
    ("cargo test", cargo_test("reads_the_menu", "called `Option::unwrap()` on a `None` value")),
    (TSC, ts_module("dayjs")),
    (TSC, ts_declaration("cors")),
    ("npx tsc --pretty", ts_property("nickname", "Customer")),
    (TSC, ts_argument("Date", "Date")),
    (TSC, ts_missing("weight", "Loaf")),
    ("npx tsc --pretty", ts_undefined("order.address")),
    (TSC, ts_global("$", "jQuery", "jquery")),
    (TSC, tsc(2554, "Expected 2 arguments, but got 1.")),
    (GO, go_build("undefined: slices.Chunk")),
    (GO, go_type("name", "string", "[]byte", "hash.Write")),
    (GO, go_module("github.com/spf13/cobra")),
    (GO, go_sum("gopkg.in/yaml.v3")),
    (GO_TEST, go_test("TestShippingAbroad", "Shipping() = 0, want 450")),
    (GO_TEST, go_panic("TestFirstLine", "(*Order).First", "runtime error: index out of range [0] with length 0")),
    (GO_TEST, go_panic("TestCloseTill", "(*Till).Close", NIL, True)),
    (GO, go_build('"strings" imported and not used')),
    ("make", gcc_header("openssl/evp.h")),
    ("make", gcc_implicit("trim_label")),
    ("make -j4", gcc_member("Mixer", "speed")),
    ("make", gcc_scope("timeout_ms")),
    ("make", gcc_undefined("pthread_create")),
    ("make", gcc_link("/usr/bin/ld: cannot find -lfmt: No such file or directory")),
    ("make", gcc_twice("log_level")),
    ("make check", gcc_sanitizer("stack-buffer-overflow", "ParseLabel(char const*)")),
]
# Every other one is in the very file and line of the failure that it resembles.
NEW = [(command, output(OTHER if n % 2 else FIRST)) for n, (command, output) in enumerate(_NEW)]
